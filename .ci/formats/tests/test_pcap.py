import io

from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Dot1Q, Ether
from scapy.utils import PcapWriter, rdpcap

from .support import FormatTest

# Every address is given, so scapy has none to look up. Captures are only ever files: nothing is sent.
LINK = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
V4, V6 = IP(src="192.0.2.1", dst="192.0.2.2"), IPv6(src="2001:db8::1", dst="2001:db8::2")
DATAGRAM = UDP(sport=40000, dport=40001)
STACKS = [LINK / V4 / DATAGRAM, LINK / V4 / TCP(), LINK / V4 / ICMP(), LINK / V6 / DATAGRAM, LINK / Dot1Q() / V6 / TCP()]


def innermost(packet):
    """The record that has a packet's `data`."""
    ((_, network),) = packet["frame"]["ethernet"]["payload"].items()
    ((_, transport),) = network["payload"].items()
    return transport


def frames(file):
    return [packet.original for packet in rdpcap(io.BytesIO(file))]


class Pcap(FormatTest):
    name = "pcap"

    def made(self, packets):
        with PcapWriter(str(self.folder / "a.pcap"), linktype=1) as writer:
            writer.write_header(None)
            for packet in packets:
                writer.write(bytes(packet))
        return self.dump((self.folder / "a.pcap").read_bytes())

    def test_each_protocol_gets_its_lengths_and_checksums(self):
        value = self.made(stack / b"old" for stack in STACKS)
        for new in (b"", b"\xff" * 7, bytes(range(256))):
            for packet in value["packets"]:
                innermost(packet)["data"] = new.hex()
            for file in self.packs(value):
                self.assertEqual(frames(file), [bytes(stack / new) for stack in STACKS])

    def test_packets_are_added_and_removed_in_the_other_byte_order(self):
        value = self.made([STACKS[0] / b"a", STACKS[1] / b"b"])
        value |= {"magic": "BigMicroseconds", "packets": [value["packets"][1]] * 2}
        for file in self.packs(value):
            self.assertEqual((file[:4], frames(file)), (b"\xa1\xb2\xc3\xd4", [bytes(STACKS[1] / b"b")] * 2))

    def test_from_nothing(self):
        udp = {"source_port": 40000, "destination_port": 40001, "data": "61"}
        ip = {"service": 0, "id": 1, "dont_fragment": False, "more_fragments": False, "fragment_offset": 0}
        ip |= {"time_to_live": 64, "source": "c0000201", "destination": "c0000202", "options": ""}
        packet = {"seconds": 0, "fraction": 0, "frame": {"ipv4": ip | {"payload": {"udp": udp}}}}
        value = {"magic": "LittleNanoseconds", "snap_length": 1 << 18, "link_type": "Ipv4", "packets": [packet]}
        self.assertEqual(frames(self.pack(value)), [bytes(V4 / DATAGRAM / b"a")])
        udp["data"] = "00" * 65508
        self.refuses(value, "packets[0]")

    def test_a_checksum_left_to_the_card_stays_until_its_packet_is_edited(self):
        offloaded = LINK / V4 / TCP(chksum=7) / b"old"
        value = self.made([offloaded, offloaded])
        innermost(value["packets"][0])["data"] = "61"
        self.assertEqual(frames(self.pack(value)), [bytes(STACKS[1] / b"a"), bytes(offloaded)])

    def test_a_cut_packet_and_a_fragment_stay_bytes(self):
        fragment = LINK / IP(src="192.0.2.1", dst="192.0.2.2", frag=5, proto=6) / bytes(TCP())
        cut, part = (packet["frame"]["ethernet"] for packet in self.made([bytes(STACKS[0])[:40], fragment])["packets"])
        self.assertIn("other", cut["payload"])
        self.assertIn("other", part["payload"]["ipv4"]["payload"])
