//! A program with 800 components in one context, to measure how long that takes to build.
//!
//! The number in a component's name is its lookup index.

use ferritas::prelude::*;

use components::*;

#[allow(dead_code, reason = "most are only declared")]
mod components {
    use ferritas::prelude::*;

    include!(concat!(env!("OUT_DIR"), "/components.rs"));
}

/// An entity with components on both sides of word boundaries, and at both ends.
fn spawn_hero(wide: &mut Context<Wide>) -> Entity<Wide> {
    let hero = wide.build().with_point0(0.0, 0.0).with_flag63().with_point64(1.0, 2.0).with_key722(7).spawn();
    wide.entity_mut(hero).add_count401(0).add_text794("hero".into()).set_pulse797(true).set_flag799(true);
    hero
}

fn movement(wide: &mut Context<Wide>) {
    wide.query::<(&mut Point0, &Point64)>().with::<Flag799>().without::<Flag798>().for_each(|(position, velocity)| {
        position.x += velocity.x;
        position.y += velocity.y;
    });
}

fn count_pulses(wide: &mut Context<Wide>, batch: Batch<Wide>) {
    batch.iter().for_each(|entity| _ = wide.entity_mut(entity).modify_count401(|count| count.0 += 1));
}

fn systems(wide: &mut Context<Wide>) -> Feature<Context<Wide>> {
    wide.listen::<Count401>().added(|wide: &mut Context<Wide>, _, count| _ = wide.replace_setting723(count.0 as u32));
    let pulses = Reactive::<Context<Wide>>::new(wide, Matcher::all_of::<(Flag63, Pulse797)>().added(), count_pulses);
    Feature::new("wide").with(movement).with(pulses)
}

fn main() {
    let mut wide = Context::new();
    let mut systems = systems(&mut wide);
    let hero = spawn_hero(&mut wide);
    systems.tick(&mut wide);
    println!("{} components; {:?}", Wide::components().len(), wide.entity(hero));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indices(wide: &Context<Wide>, entity: Entity<Wide>) -> Vec<usize> {
        wide.components_of(entity).map(|value| value.info().index()).collect()
    }

    #[test]
    fn a_frame_reaches_components_in_low_and_high_words() {
        let mut wide = Context::new();
        let mut systems = systems(&mut wide);
        let hero = spawn_hero(&mut wide);
        systems.tick(&mut wide);
        assert_eq!((Wide::components().len(), indices(&wide, hero)), (800, vec![0, 63, 64, 401, 722, 794, 799]));
        assert_eq!((wide.entity(hero).point0().y, wide.setting723().0), (2.0, 1));
        assert_eq!(wide.entities_with_key722(&7).single(), Some(hero));
    }

    #[test]
    fn destroying_clears_every_word_and_a_restore_brings_them_back() {
        let mut wide = Context::new();
        let hero = spawn_hero(&mut wide);
        let flags = Wide::components().iter().filter(|info| info.is_flag());
        flags.for_each(|flag| wide.replace_by_index(hero, flag.index(), flag.flag_value().unwrap()));
        let (before, snapshot) = (indices(&wide, hero), wide.snapshot());
        assert_eq!(before.len(), 305);
        wide.destroy(hero);
        let successor = wide.create();
        assert!(indices(&wide, successor).is_empty() && wide.entities_with_key722(&7).is_empty());
        assert!(wide.members(&Matcher::from_indices(&[], &before, &[])).is_empty());
        wide.restore(&snapshot);
        assert_eq!((indices(&wide, hero), wide.entity(hero).text794().0.as_str()), (before, "hero"));
    }
}
