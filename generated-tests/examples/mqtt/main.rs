//! An MQTT 3.1.1 client on tokio: subscribes to a topic, publishes to it, and prints what comes back.
//!
//! `cargo run --example mqtt -- 127.0.0.1:1883 greetings hello world`

mod client;

use clap::Parser;
use client::Client;

/// Sends messages through an MQTT broker, from one connection to another
#[derive(Parser)]
struct Args {
    /// The broker's host and port
    broker: String,
    /// The topic
    topic: String,
    /// The messages
    messages: Vec<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let (args, process) = (Args::parse(), std::process::id());
    let mut subscriber = Client::connect(&args.broker, &format!("sub{process}")).await?;
    let mut publisher = Client::connect(&args.broker, &format!("pub{process}")).await?;
    subscriber.subscribe(&args.topic).await?;
    for text in &args.messages {
        publisher.publish(&args.topic, text.as_bytes()).await?;
        let message = subscriber.receive().await?;
        println!("{}: {}", message.topic.escape_debug(), message.payload.escape_ascii());
    }
    publisher.disconnect().await?;
    subscriber.disconnect().await
}

#[cfg(test)]
mod tests {
    use sniff_runtime::{ErrorKind, SniffBlock};

    use crate::client::wire::{Connect, Packet, PacketBody};

    #[test]
    fn packets_have_the_bytes_of_the_standard() {
        let connect =
            Connect { clean_session: true, keep_alive: 10, client_id: "a".into(), ..Default::default() };
        let packet = Packet { body: PacketBody::Connect(connect), ..Default::default() };
        assert_eq!(packet.to_bytes().unwrap(), b"\x10\x0D\0\x04MQTT\x04\x02\0\x0A\0\x01a");

        let bytes = [&b"\x33\xC1\x02\0\x03a/b\0\x0A"[..], &[7; 314]].concat();
        let packet = Packet::from_bytes(&bytes).unwrap();
        let PacketBody::Publish(message) = &packet.body else { panic!("{packet:?}") };
        assert_eq!(
            (packet.retain, &*message.topic, message.id, message.payload.len()),
            (true, "a/b", Some(10), 314)
        );
    }

    #[test]
    fn reserved_flags_are_refused_both_ways() {
        assert_eq!(Packet::from_bytes(b"\xC1\0").unwrap_err().kind(), ErrorKind::Assert);
        let release = Packet { body: PacketBody::PublishRelease(1), ..Default::default() };
        assert_eq!(release.to_bytes().unwrap_err().kind(), ErrorKind::Assert);
    }
}
