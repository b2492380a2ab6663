//! A capture of UDP and TCP, beside `pcap-file` with `etherparse`. Both work out every checksum, and borrow the payloads.

use std::borrow::Cow;
use std::error::Error;
use std::time::Duration;

use etherparse::{
    Ethernet2Header, IpHeaders, Ipv4Header, LinkHeader, NetHeaders, PacketBuilder, PacketHeaders,
    TransportHeader,
};
use pcap_file::pcap::{PcapPacket, PcapParser, PcapWriter};
use sniff_runtime::SniffBlock;

use crate::timing::{self, Contender};
use crate::{ENTRIES, Job};

mod generated {
    sniff_runtime::spec!("../formats/pcap.sniff");
}

pub const JOB: Job = Job {
    name: "pcap",
    input,
    contenders: [
        contender!("`pcap-file`, `etherparse`", read, write),
        contender!("sniff", generated::Pcap::from_bytes, generated::Pcap::to_bytes),
        editor!(generated::Pcap, |pcap| payload(&mut pcap.packets[4])),
    ],
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Packet<'a> {
    time: Duration,
    link: Ethernet2Header,
    ip: Ipv4Header,
    transport: TransportHeader,
    payload: &'a [u8],
}

/// That of a UDP packet.
fn payload<'p, 'a>(packet: &'p mut generated::Packet<'a>) -> &'p mut Cow<'a, [u8]> {
    if let generated::PacketFrame::Ethernet(frame) = &mut packet.frame
        && let generated::EthernetPayload::Ipv4(ip) = &mut frame.payload
        && let generated::Ipv4Payload::Udp(udp) = &mut ip.payload
    {
        return &mut udp.data;
    }
    unreachable!("every other packet is UDP")
}

fn input() -> Vec<u8> {
    let mut writer = PcapWriter::new(Vec::new()).unwrap();
    for entry in 0..ENTRIES {
        let ip = PacketBuilder::ethernet2([2; 6], [4; 6]).ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64);
        let (payload, mut frame) = (crate::content(entry), Vec::new());
        match entry % 2 {
            0 => ip.udp(5000, 53).write(&mut frame, &payload).unwrap(),
            _ => ip.tcp(5000, 80, entry as u32, 4096).write(&mut frame, &payload).unwrap(),
        }
        write_frame(&mut writer, Duration::from_millis(entry as u64), &frame).unwrap();
    }
    writer.into_inner()
}

fn read(bytes: &[u8]) -> Result<Vec<Packet<'_>>> {
    let ((mut rest, parser), mut packets) = (PcapParser::new(bytes)?, Vec::new());
    while !rest.is_empty() {
        let (tail, packet) = parser.next_packet(rest)?;
        let frame = &rest[..rest.len() - tail.len()];
        let headers = PacketHeaders::from_ethernet_slice(&frame[frame.len() - packet.data().len()..])?;
        let payload = headers.payload.slice();
        let (Some(LinkHeader::Ethernet2(link)), Some(NetHeaders::Ipv4(ip, _)), Some(transport)) =
            (headers.link, headers.net, headers.transport)
        else {
            return Err("another protocol".into());
        };
        let is_sound = match &transport {
            TransportHeader::Udp(udp) => udp.calc_checksum_ipv4(&ip, payload)? == udp.checksum,
            TransportHeader::Tcp(tcp) => tcp.calc_checksum_ipv4(&ip, payload)? == tcp.checksum,
            _ => false,
        };
        if !is_sound || ip.calc_header_checksum() != ip.header_checksum {
            return Err("a wrong checksum".into());
        }
        packets.push(Packet { time: packet.timestamp(), link, ip, transport, payload });
        rest = tail;
    }
    Ok(packets)
}

fn write(packets: &[Packet<'_>]) -> Result<Vec<u8>> {
    let (mut writer, mut frame) = (PcapWriter::new(Vec::new())?, Vec::new());
    for Packet { time, link, ip, transport, payload } in packets {
        let ip = IpHeaders::Ipv4(ip.clone(), Default::default());
        let builder = PacketBuilder::ethernet2(link.source, link.destination).ip(ip);
        frame.clear();
        match transport {
            TransportHeader::Udp(udp) => {
                builder.udp(udp.source_port, udp.destination_port).write(&mut frame, payload)?
            }
            TransportHeader::Tcp(tcp) => builder.tcp_header(tcp.clone()).write(&mut frame, payload)?,
            _ => return Err("another protocol".into()),
        }
        write_frame(&mut writer, *time, &frame)?;
    }
    Ok(writer.into_inner())
}

fn write_frame(writer: &mut PcapWriter<Vec<u8>>, time: Duration, frame: &[u8]) -> Result<()> {
    writer.write_packet(&PcapPacket::new(time, frame.len() as u32, frame)?)?;
    Ok(())
}
