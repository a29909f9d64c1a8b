//! The state of the allocator as saves hold it.
