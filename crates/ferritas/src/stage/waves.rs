//! Which members run side by side, and running them so.
//!
//! Members run in *waves*. A member is in the first wave that all its dependencies on earlier members allow, so it may
//! overtake those that it has nothing to do with. Announcing never overtakes: it goes in the order written.
#![allow(unsafe_code)]

use core::time::Duration;

use super::member::{Member, Run};
use super::usage::Dependency;
use crate::context::Fields;
use crate::system::{Wait, WaitCause};
use crate::util::prelude::*;
use crate::util::threads;

/// What can change about a member from one frame to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Paused,
    Running,
    /// A handler hears of its writes to this component. That sees the whole context and may edit it, so no later member
    /// starts before it has been called.
    Barrier(&'static str),
}

/// The members of a stage. Two that have the same wave in their labels have no usages that alias.
#[derive(Default)]
pub(super) struct Waves {
    members: Vec<Member>,
    /// For each member, what its wave was worked out from.
    statuses: Vec<Status>,
}

fn is_in(member: &Member, wave: usize) -> bool {
    member.label.wave == Some(wave)
}

impl Waves {
    #[inline]
    pub(super) fn members(&self) -> &[Member] {
        &self.members
    }

    #[inline]
    pub(super) fn members_mut(&mut self) -> &mut [Member] {
        &mut self.members
    }

    pub(super) fn push(&mut self, member: Member) {
        self.members.push(member);
        self.statuses.push(Status::Running);
        self.place_from(self.members.len() - 1);
    }

    pub(super) fn remove(&mut self, position: usize) {
        let removed = self.members.remove(position);
        self.statuses.remove(position);
        self.place_from(position);
        drop(removed);
    }

    /// Places the members from `first` on anew, where one has been paused or resumed, or handlers have come or gone.
    pub(super) fn review_from(&mut self, first: usize, fields: &mut Fields<'_>) {
        let mut changed = None;
        for (position, (member, status)) in self.members.iter().zip(&mut self.statuses).enumerate().skip(first) {
            let current = match member.label.paused {
                true => Status::Paused,
                false => member.handled_component(fields).map_or(Status::Running, Status::Barrier),
            };
            if core::mem::replace(status, current) != current {
                changed.get_or_insert(position);
            }
        }
        changed.into_iter().for_each(|position| self.place_from(position));
    }

    fn place_from(&mut self, first: usize) {
        for position in first..self.members.len() {
            let placed = (self.statuses[position] != Status::Paused).then(|| self.place(position));
            let label = &mut self.members[position].label;
            (label.wave, label.wait) = placed.map_or((None, None), |(wave, wait)| (Some(wave), wait));
        }
    }

    /// The wave of a member, given those of the earlier ones.
    fn place(&self, position: usize) -> (usize, Option<Box<Wait>>) {
        let (mut wave, mut reason, mut announced_after) = (0, None, 0);
        for (earlier, &status) in self.members[..position].iter().zip(&self.statuses) {
            let Some(runs_in) = earlier.label.wave else { continue };
            announced_after = runs_in.max(announced_after);
            let barrier = match status {
                Status::Barrier(subject) => Some(Dependency { cause: WaitCause::Handler, subject, announced: true }),
                _ => None,
            };
            let usages = self.members[position].usages().iter();
            let shared = usages.flat_map(|own| earlier.usages().iter().filter_map(|&other| own.dependency_on(other)));
            for dependency in shared.chain(barrier) {
                let after = if dependency.announced { announced_after } else { runs_in };
                if after >= wave {
                    (wave, reason) = (after + 1, Some((earlier, dependency)));
                }
            }
        }
        let wait = reason.map(|(earlier, Dependency { cause, subject, .. })| {
            Box::new(Wait { member: earlier.label.name.clone(), subject: subject.into(), cause })
        });
        (wave, wait)
    }

    fn in_wave(&mut self, wave: usize) -> impl Iterator<Item = &mut Member> {
        self.members.iter_mut().filter(move |member| is_in(member, wave))
    }

    /// Whether `wave` has several members, and threads would have saved at least `threshold` on their last timed calls.
    fn gains(&self, wave: usize, threshold: Duration) -> bool {
        let costs = || self.members.iter().filter(|member| is_in(member, wave)).map(|member| member.cost);
        costs().nth(1).is_some() && costs().sum::<Duration>() - costs().max().unwrap_or_default() >= threshold
    }

    pub(super) fn any_gains(&self, threshold: Duration) -> bool {
        let last = self.members.iter().filter_map(|member| member.label.wave).max();
        last.is_some_and(|last| (0..=last).any(|wave| self.gains(wave, threshold)))
    }

    /// Takes every member's steps up to its edits. The members have been [reviewed](Self::review_from).
    pub(super) fn run(&mut self, run: &mut Run<'_>, threshold: Duration) {
        let (mut wave, mut announced) = (0, 0);
        while announced < self.members.len() {
            self.in_wave(wave).for_each(|member| member.open(run));
            self.call(wave, run, self.gains(wave, threshold));
            self.in_wave(wave).for_each(|member| member.close(&mut run.fields));
            while let Some(member) = self.members.get_mut(announced).filter(|member| member.label.wave <= Some(wave)) {
                member.announce(run);
                announced += 1;
                if let Status::Barrier(_) = self.statuses[announced - 1] {
                    // Its handlers' edits may have subscribed others.
                    self.review_from(announced, &mut run.fields);
                }
            }
            wave += 1;
        }
    }

    fn call(&mut self, wave: usize, run: &mut Run<'_>, on_threads: bool) {
        for member in self.in_wave(wave) {
            member.label.on_threads = on_threads;
            member.cover_marks(&mut run.fields);
        }
        let call = |_, member: &mut Member| {
            if is_in(member, wave) {
                // SAFETY: the world is borrowed exclusively, and lent only to the members of this wave. `place` puts a
                // member in a later wave than any earlier one whose usages alias its own, since `dependency_on` answers
                // for those. The marks have just been covered, and no member can change a context.
                unsafe { member.call(run) };
            }
        };
        if on_threads {
            threads::for_each(&mut self.members, &call);
        } else {
            self.members.iter_mut().for_each(|member| call(0, member));
        }
    }
}
