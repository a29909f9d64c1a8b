//! Which contexts cross threads, and what `local` ones take.

use std::cell::RefCell;
use std::rc::Rc;

use ferritas::prelude::*;

use crate::support::*;

#[derive(Component, Clone)]
#[component(event)]
struct View(Rc<RefCell<Vec<&'static str>>>);

context!(local Scene: View, Health);

/// Whether a concrete type has an auto trait: the inherent constant hides the trait's if the bound holds.
macro_rules! is {
    ($ty:ty: $bound:path) => {{
        struct Probe<T>(std::marker::PhantomData<T>);
        #[allow(dead_code)]
        trait Lacking {
            const HAS: bool = false;
        }
        impl<T> Lacking for Probe<T> {}
        #[allow(dead_code)]
        impl<T: $bound> Probe<T> {
            const HAS: bool = true;
        }
        Probe::<$ty>::HAS
    }};
}

macro_rules! send_and_sync {
    ($($ty:ty),*) => { [$((is!($ty: Send), is!($ty: Sync))),*] };
}

#[test]
fn a_context_and_what_belongs_to_it_are_send_and_sync() {
    use ferritas::{Inbox, Index, Subscription};
    let found =
        send_and_sync!(Context<Game>, World, Collector<Game>, Group<Game>, Index<Game, u8>, Inbox<Game>, Subscription);
    assert_eq!(found, [(true, true); 7]);
}

#[test]
fn a_local_context_and_its_collectors_stay_on_their_thread_but_its_handles_and_inbox_do_not() {
    assert_eq!(send_and_sync!(Context<Scene>, Collector<Scene>), [(false, false); 2]);
    assert_eq!(send_and_sync!(Entity<Scene>, ferritas::Inbox<Scene>), [(true, true); 2]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_context_moves_to_another_thread_with_its_handlers_and_is_read_from_several() {
    let mut game = Context::<Game>::new();
    let created = record(&mut game, On::Created);
    let game = std::thread::spawn(move || (game.spawn(Health(4)), game).1).join().unwrap();
    let read =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| healths(&game))).map(|it| it.join().unwrap()));
    assert_eq!((read, created.take().len()), ([vec![4], vec![4]], 1));
}

#[test]
fn a_local_context_takes_components_handlers_edits_and_listeners_that_are_not_send() {
    let (mut scene, log) = (Context::<Scene>::new(), Rc::new(RefCell::new(Vec::new())));
    let [handler, added, removed] = [(); 3].map(|()| Rc::clone(&log));
    scene.on_local(On::Created, move |_, event, edits| {
        handler.borrow_mut().push("handler");
        let (view, entity) = (View(Rc::clone(&handler)), event.entity());
        edits.run_local(move |scene| scene.add(entity, view));
    });
    scene.listen::<View>().added_local(move |_: &mut Context<Scene>, _, view| {
        assert!(Rc::ptr_eq(&view.0, &added));
        added.borrow_mut().push("added");
    });
    scene.listen::<View>().removed_local(move |_: &mut Context<Scene>, _| removed.borrow_mut().push("removed"));
    let entity = scene.create();
    scene.notify_listeners();
    scene.destroy(entity);
    scene.notify_listeners();
    drop(scene);
    assert_eq!(Rc::into_inner(log).unwrap().into_inner(), ["handler", "added", "removed"]);
}

#[test]
fn a_generic_system_subscribes_to_a_context_of_either_mode() {
    fn grant<C: Has<Health>>(mut context: Context<C>) -> Option<Health> {
        context.on(On::Created, |_, event, edits| edits.add(event.entity(), Health(3)));
        let entity = context.create();
        context.get(entity).copied()
    }
    assert_eq!([grant(Context::<Game>::new()), grant(Context::<Scene>::new())], [Some(Health(3)); 2]);
}
