//! The names that an accessor cannot have, because a method of the same name would hide it or be hidden.
//!
//! A few are held free for methods to come.

/// Of `EntityRef`, `EntityMut`, `EntityBuilder` and `Keys`. Every name that starts with `try_` counts too.
const ENTITY: &str = "add destroy exists get handle has has_all has_any modify remove replace set spawn take with";

/// Of the standard traits that those types and `Context` have.
const STANDARD: &str = "clone clone_from clone_into drop fmt into to_owned";

/// Of `Context` and the traits in the prelude that it has.
const CONTEXT: &str = "\
    add add_by_index add_index add_multi_index apply_inbox build checksum children components_of contains contexts \
    copy_of create creation_index destroy destroy_all destroy_members diff entities entities_with entity \
    entity_count entity_mut entity_with find_by_creation_index find_by_name force_portable get get_by_index group \
    groups has has_all has_any inbox inspect is_empty len listen load lookup members modify modify_each modify_many \
    modify_unique name_of named_entities notify_listeners on on_local owners parent query query_each query_in \
    query_one read read_each read_in read_one release remove remove_all remove_by_index remove_index remove_unique \
    rename replace replace_by_index replace_unique reserve reset restore retain retained_entities run_cleanups save \
    schema_components schema_name set set_unique shrink_to_fit snapshot snapshot_into spawn spawn_batch swap take \
    unique unique_entity walk with_start_index withhold_listeners";

/// What has a method called `name`, for an accessor that entities carry, and perhaps the context too.
pub fn owner(name: &str, on_context: bool) -> Option<&'static str> {
    let lists = |names: &str| names.split_whitespace().any(|taken| taken == name);
    if lists(ENTITY) || name.starts_with("try_") {
        Some("entities")
    } else if lists(STANDARD) {
        Some("the standard library")
    } else {
        (on_context && lists(CONTEXT)).then_some("`Context`")
    }
}
