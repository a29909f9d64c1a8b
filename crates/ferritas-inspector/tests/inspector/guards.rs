use std::io::{ErrorKind, Read};
use std::net::{SocketAddr, TcpListener};

use ferritas::save::Persist;
use ferritas_inspector::Options;
use serde_json::json;

use crate::rig::{Response, Rig, in_game, interventions, readings};

#[test]
fn it_listens_on_loopback_with_a_token_of_its_own() {
    let (rig, other) = (Rig::new(), Rig::new());
    assert!(rig.host.starts_with("127.0.0.1:"));
    assert_eq!(rig.token.len(), 32);
    assert_ne!(rig.token, other.token);
    assert!(!format!("{:?}", rig.inspector).contains(&rig.token));
}

#[test]
fn every_request_needs_the_token() {
    let mut rig = Rig::new();
    let token = rig.token.clone();
    for path in ["/", "/main.js", "/heartbeat", &format!("/{}/", &token[1..]), &format!("/{token}0/")] {
        assert_eq!(rig.get(path).status, 403, "{path}");
    }
    assert_eq!(rig.get(&format!("/{token}")).status, 307);
    assert_eq!(rig.get(&format!("/{token}/../Cargo.toml")).status, 404);
    rig.token = "0".repeat(32);
    assert_eq!(Response::read(rig.post(r#"{"ask":"step"}"#)).status, 403);
}

#[test]
fn no_request_gets_past_a_wrong_token_or_a_foreign_origin() {
    let mut rig = Rig::new().with_timeline(9);
    rig.in_game(json!({ "ask": "create" }));
    let hero = rig.named("Hero");
    for request in [interventions(hero), readings(hero)].concat() {
        let rest = format!("Content-Length: {}\r\n\r\n{request}", request.to_string().len());
        for head in [rig.api_head().replace(&rig.token, "0"), rig.api_head() + "Origin: http://other.test\r\n"] {
            assert_eq!(Response::read(rig.send(&(head + &rest))).status, 403);
        }
    }
    assert_eq!(rig.ask(json!({ "ask": "status" }))["undo"]["edit"], 1);
}

#[test]
fn a_read_only_inspector_refuses_all_that_another_allows_and_still_shows_everything() {
    let mut rigs = [Options::new(), Options::new().read_only()].map(|options| Rig::with(options).with_timeline(9));
    rigs.iter_mut().for_each(|rig| rig.frames(2));
    let [open, locked] = &mut rigs;
    let (hero, before) = (locked.named("Hero"), locked.world.checksum());
    for request in interventions(hero) {
        open.ask(request.clone());
        assert_eq!(locked.try_ask(request).unwrap_err(), "the game has made the inspector read-only.");
    }
    readings(hero).into_iter().for_each(|request| _ = locked.ask(request));
    assert_eq!((locked.world.checksum(), &locked.status()["readOnly"]), (before, &json!(true)));
    assert!(locked.poll());
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let rig = Rig::with(Options::new().allow_host("arena.test"));
    for (headers, expected) in [
        ("Host: localhost:9\r\nOrigin: http://localhost:9\r\n", 200),
        ("Host: [::1]:9\r\n", 200),
        ("Host: Arena.test\r\n", 200),
        ("Host: other.test\r\n", 403),
        ("Host: localhost.other.test\r\n", 403),
        ("", 403),
        ("Host: localhost:9\r\nOrigin: http://other.test\r\n", 403),
        ("Host: localhost:9\r\nOrigin: http://localhost:8\r\n", 403),
        ("Host: localhost:9\r\nOrigin: null\r\n", 403),
    ] {
        let response = Response::read(rig.send(&format!("GET /{}/ HTTP/1.1\r\n{headers}\r\n", rig.token)));
        assert_eq!(response.status, expected, "{headers}");
    }
}

#[test]
fn every_file_of_the_page_is_embedded_and_served_under_a_strict_policy() {
    let rig = Rig::new();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/page")).unwrap().map(Result::unwrap);
    // That one has only types.
    for file in files.filter(|file| file.file_name() != "protocol.js") {
        let response = rig.get(&format!("/{}/{}", rig.token, file.file_name().display()));
        assert_eq!(response.body, std::fs::read_to_string(file.path()).unwrap());
        assert!(response.head.contains("default-src 'none'; script-src 'self';"));
    }
}

#[test]
fn a_request_that_is_too_large_or_makes_no_sense_is_refused() {
    let rig = Rig::new();
    let status = |rest: &str| Response::read(rig.send(&(rig.api_head() + rest))).status;
    assert_eq!(status("Content-Length: 65537\r\n\r\n"), 413);
    assert_eq!(status(&format!("Transfer-Encoding: chunked\r\n\r\n10001\r\n{}", " ".repeat(65537))), 413);
    assert_eq!(status(&format!("Padding: {}", "x".repeat(17_000))), 431);
    for body in ["", "{", r#"{"ask":"riddle"}"#, &" ".repeat(65536)] {
        assert_eq!(Response::read(rig.post(body)).status, 400);
    }
}

#[test]
fn only_16_requests_wait_and_an_edit_that_timed_out_never_happens() {
    let mut rig = Rig::new();
    let streams: Vec<_> = (0..20).map(|_| rig.post(&in_game(json!({ "ask": "create" })).to_string())).collect();
    let responses: Vec<_> = streams.into_iter().map(Response::read).collect();
    assert!(responses.iter().all(|response| response.status == 503));
    assert_eq!(responses.iter().filter(|response| response.body.contains("not calling `poll`")).count(), 16);
    rig.poll();
    assert_eq!(rig.ask(json!({ "ask": "status" }))["contexts"][0]["entities"], 123);
}

#[test]
fn stalled_clients_are_limited_to_32_and_cut_off_while_the_game_runs_on() {
    let mut rig = Rig::new();
    let half_a_body = rig.api_head() + "Content-Length: 10\r\n\r\n{";
    let stalled: Vec<_> = (0..32).map(|number| rig.send(["", "GET /", &half_a_body][number % 3])).collect();
    let mut extra = rig.send(&format!("GET /{}/ HTTP/1.1\r\nHost: localhost\r\n\r\n", rig.token));
    assert_eq!(extra.read(&mut [0]).unwrap_or(0), 0);
    rig.frames(3);
    for mut stream in stalled {
        stream.read_to_end(&mut Vec::new()).expect("the server hangs up before the client's patience ends");
    }
    assert_eq!(rig.ask(json!({ "ask": "status" }))["paused"], false);
}

#[test]
fn a_port_in_use_is_a_clear_error() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let error = Options::new().address(address).start().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AddrInUse);
    assert!(error.to_string().starts_with(&format!("cannot start the inspector on {address}")));
    assert!(error.to_string().ends_with("use port 0 for a free one."));
}

#[test]
fn dropping_the_inspector_frees_its_port_although_a_client_is_connected() {
    let rig = Rig::new();
    let (_client, address) = (rig.send("GET /"), rig.host.parse::<SocketAddr>().unwrap());
    drop(rig);
    Options::new().address(address).silent().start().unwrap();
}
