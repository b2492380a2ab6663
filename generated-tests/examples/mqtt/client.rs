//! An MQTT client with a clean session. All that it knows of the bytes is in `mqtt.sniff`.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use sniff_runtime::tokio::SniffCodec;
use tokio::net::{TcpStream, ToSocketAddrs};
use tokio_util::codec::Framed;

use self::wire::{
    Connect, Packet, PacketBody as Body, PacketBodyPublish, PacketBodySubscribe, ReturnCode, Subscription,
};

pub mod wire {
    sniff_runtime::spec!("examples/mqtt/mqtt.sniff");
}

/// What was published.
pub type Message = PacketBodyPublish<'static>;

/// A connection to a broker. It publishes and subscribes with QoS 1: at least once.
pub struct Client {
    packets: Framed<TcpStream, SniffCodec<Packet<'static>>>,
    last_id: u16,
    /// The messages that came while it waited for something else.
    inbox: VecDeque<Message>,
}

impl Client {
    pub async fn connect(broker: impl ToSocketAddrs, client_id: &str) -> Result<Self> {
        let packets = Framed::new(TcpStream::connect(broker).await?, SniffCodec::new());
        let mut client = Self { packets, last_id: 0, inbox: VecDeque::new() };
        let connect =
            Connect { clean_session: true, client_id: client_id.to_owned().into(), ..Default::default() };
        match client.ask(0, Body::Connect(connect)).await? {
            Body::ConnectAck(ack) if ack.code == ReturnCode::Accepted => Ok(client),
            other => bail!("the broker refused the connection: {other:?}"),
        }
    }

    pub async fn subscribe(&mut self, filter: &str) -> Result<()> {
        let (id, subscriptions) =
            (self.next_id(), vec![Subscription { filter: filter.to_owned().into(), qos: 1 }]);
        match self.ask(1, Body::Subscribe(PacketBodySubscribe { id, subscriptions })).await? {
            Body::SubscribeAck(ack) if ack.id == id && matches!(*ack.granted, [0 | 1]) => Ok(()),
            other => bail!("the broker refused the subscription: {other:?}"),
        }
    }

    pub async fn publish(&mut self, topic: &str, payload: &[u8]) -> Result<()> {
        let id = self.next_id();
        let message =
            Message { topic: topic.to_owned().into(), id: Some(id), payload: payload.to_vec().into() };
        let answer = self.ask(1, Body::Publish(message)).await?;
        ensure!(answer == Body::PublishAck(id), "wanted an acknowledgement, found {answer:?}");
        Ok(())
    }

    /// The next message on a topic that it has subscribed to.
    pub async fn receive(&mut self) -> Result<Message> {
        loop {
            if let Some(message) = self.inbox.pop_front() {
                return Ok(message);
            }
            if let Some(other) = self.take_packet().await? {
                bail!("wanted a message, found {other:?}");
            }
        }
    }

    pub async fn disconnect(mut self) -> Result<()> {
        self.send(0, Body::Disconnect).await
    }

    fn next_id(&mut self) -> u16 {
        self.last_id = self.last_id.checked_add(1).unwrap_or(1);
        self.last_id
    }

    async fn send(&mut self, qos: u8, body: Body<'static>) -> Result<()> {
        Ok(self.packets.send(Packet { qos, body, ..Default::default() }).await?)
    }

    async fn ask(&mut self, qos: u8, body: Body<'static>) -> Result<Body<'static>> {
        self.send(qos, body).await?;
        loop {
            if let Some(answer) = self.take_packet().await? {
                return Ok(answer);
            }
        }
    }

    /// The next packet, unless it is a message, which goes to the inbox.
    async fn take_packet(&mut self) -> Result<Option<Body<'static>>> {
        let message = match self.packets.next().await.context("the broker closed the connection")??.body {
            Body::Publish(message) => message,
            other => return Ok(Some(other)),
        };
        if let Some(id) = message.id {
            self.send(0, Body::PublishAck(id)).await?;
        }
        self.inbox.push_back(message);
        Ok(None)
    }
}
