use ferritas::prelude::*;
use ferritas::save::Options;
use ferritas_ggrs::ggrs::{DesyncDetection, GgrsEvent};

use crate::game::*;

/// The second player's game makes an entity too many on the way to frame 37.
fn desynced(configure: impl Fn(Builder) -> Builder) -> Duel {
    let machines = [0, 1].map(|player| {
        let fault = move |world: &mut World| {
            if world.frame == 37 {
                world.game.spawn(Fuel(100 + player));
            }
        };
        Machine::new(systems().with(fault), 1000)
    });
    let mut duel = Duel::new(machines, |_, builder| configure(builder));
    duel.play_until(|duel| duel.machines.iter().all(|machine| !machine.desyncs.is_empty()));
    duel
}

#[test]
fn both_peers_name_the_first_frame_that_differs_and_can_save_it_also_with_sparse_saving() {
    for sparse in [false, true] {
        let (mut duel, folder) =
            (desynced(|builder| builder.with_sparse_saving_mode(sparse)), tempfile::tempdir().unwrap());
        let [first, second] = [0, 1].map(|player| {
            let machine = &mut duel.machines[player];
            assert_eq!(machine.desyncs, [(37, duel.addresses[1 - player])]);
            let (path, mut world) = (folder.path().join(format!("{player}.sav")), World::default());
            machine.host.timeline_mut().save(37, &path, &Options::new()).unwrap();
            world.load(&path).unwrap();
            world
        });
        let diff = first.diff(&second);
        assert_eq!(diff.differences().len(), 1);
        assert!(diff.to_string().ends_with("Fuel: Fuel(100) != Fuel(101)"), "{diff}");
    }
}

#[test]
fn a_desync_is_reported_once_and_the_game_can_go_on() {
    let mut duel = desynced(|builder| builder);
    duel.play_until(|duel| duel.machines.iter().all(|machine| machine.world.frame > 100));
    for (player, machine) in duel.machines.iter().enumerate() {
        assert_eq!(machine.desyncs.len(), 1);
        assert_eq!(machine.host.verified_frame(duel.addresses[1 - player]), Some(36));
    }
}

#[test]
fn a_packet_that_is_not_of_the_game_is_ignored() {
    let mut duel = Duel::new([(); 2].map(|()| Machine::new(systems(), 1000)), |_, builder| builder);
    let stranger = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for packet in [&[][..], &[0; 64], &[0xff; 2000]] {
        stranger.send_to(packet, duel.addresses[0]).unwrap();
    }
    duel.play_until(|duel| duel.has_verified(10));
    assert_eq!(duel.machines[0].desyncs, []);
}

#[test]
fn the_frame_that_ggrs_itself_reports_is_at_hand_with_the_checksum_that_it_quotes() {
    let mut duel = desynced(|builder| builder.with_desync_detection_mode(DesyncDetection::On { interval: 1 }));
    duel.play_until(|duel| duel.machines.iter().all(|machine| machine.world.frame > 70));
    let mut reports = 0;
    for event in duel.sessions[0].events() {
        if let GgrsEvent::DesyncDetected { frame, local_checksum, .. } = event {
            assert_eq!(duel.machines[0].host.timeline().checksum(frame as u64), Some(local_checksum as u64));
            reports += 1;
        }
    }
    assert!(reports > 0);
}
