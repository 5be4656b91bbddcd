// Package capture copies a lab's management packets into a pcap stream that Wireshark reads.
package capture

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The stream is pcap 2.4 with times in nanoseconds. Wireshark has no reader for pcap's own
// link type for InfiniBand, so each packet is an ERF record, as ibdump writes them.
const (
	// HeaderSize is the length of what stands before the first record.
	HeaderSize = 24
	// RecordSize is the length of a record, unless its packet has a GRH.
	RecordSize = pcapRecordHeaderSize + erfHeaderSize + wireSize

	nanosecondMagic      = 0xa1b23c4d
	linkTypeERF          = 197
	pcapRecordHeaderSize = 16

	erfHeaderSize    = 16
	erfInfiniBand    = 21
	erfVaryingLength = 0x04
	erfReceiveError  = 0x10
	erfLossCounterAt = 12
)

// A MAD travels as an unreliable datagram (IBA 5.2): LRH, perhaps a GRH, BTH, DETH, the MAD, ICRC and VCRC.
const (
	lrhSize, grhSize, bthSize, dethSize, icrcSize, vcrcSize = 8, 40, 12, 8, 4, 2

	wireSize = lrhSize + bthSize + dethSize + mad.Size + icrcSize + vcrcSize

	managementLane     = 15
	nextHeaderBTH      = 2
	nextHeaderGRH      = 3
	grhVersion         = 6
	grhNextHeaderBTH   = 0x1b
	flowLabelBits      = 1<<20 - 1
	opcodeDatagramSend = 0x64
	queuePairBits      = 1<<24 - 1
)

var (
	network = binary.BigEndian
	little  = binary.LittleEndian
)

// AppendHeader appends the start of a stream.
func AppendHeader(b []byte) []byte {
	b = little.AppendUint32(b, nanosecondMagic)
	b = little.AppendUint16(little.AppendUint16(b, 2), 4)
	b = little.AppendUint64(b, 0)
	b = little.AppendUint32(b, math.MaxUint16)
	return little.AppendUint32(b, linkTypeERF)
}

// Message is a MAD or a whole RMPP message, as it was seen.
type Message struct {
	Time   time.Time
	Packet mad.Packet
	// Corrupted says that it arrived damaged.
	Corrupted bool
	// LostBefore is how many packets are missing between the previous message and this one.
	LostBefore uint64
}

// appendTo appends a record for each of the message's packets.
func (m Message) appendTo(b []byte) []byte {
	for segment := range m.Packet.MAD.Segments() {
		b = m.appendRecordHeaders(b)
		b = appendWireHeaders(b, &m.Packet)
		b = append(b, segment...)
		b = append(b, make([]byte, icrcSize+vcrcSize)...) // the lab computes no CRC
		m.LostBefore = 0
	}
	return b
}

func (m Message) appendRecordHeaders(b []byte) []byte {
	onWire := sizeOnWire(&m.Packet)
	length := erfHeaderSize + onWire
	seconds, nanoseconds := uint32(m.Time.Unix()), uint64(m.Time.Nanosecond())
	b = little.AppendUint32(little.AppendUint32(b, seconds), uint32(nanoseconds))
	b = little.AppendUint32(little.AppendUint32(b, uint32(length)), uint32(length))

	flags := byte(erfVaryingLength)
	if m.Corrupted {
		flags |= erfReceiveError
	}
	b = little.AppendUint64(b, uint64(seconds)<<32|nanoseconds<<32/uint64(time.Second))
	b = network.AppendUint16(append(b, erfInfiniBand, flags), length)
	b = network.AppendUint16(b, uint16(min(m.LostBefore, math.MaxUint16)))
	return network.AppendUint16(b, onWire)
}

func sizeOnWire(p *mad.Packet) uint16 {
	if p.GRH != nil {
		return wireSize + grhSize
	}
	return wireSize
}

func appendGRH(b []byte, grh *mad.GRH) []byte {
	b = network.AppendUint32(b, grhVersion<<28|uint32(grh.TrafficClass)<<20|grh.FlowLabel&flowLabelBits)
	b = append(network.AppendUint16(b, wireSize-lrhSize-vcrcSize), grhNextHeaderBTH, grh.HopLimit)
	return append(append(b, grh.Source[:]...), grh.Destination[:]...)
}

func appendWireHeaders(b []byte, p *mad.Packet) []byte {
	lane, pkey, qkey := byte(0), p.PKey, mad.GeneralServiceQKey
	if p.DstQP == mad.SMIQueue {
		lane, pkey, qkey = managementLane, mad.DefaultPKey, 0
	}
	next := byte(nextHeaderBTH)
	if p.GRH != nil {
		next = nextHeaderGRH
	}
	b = network.AppendUint16(append(b, lane<<4, p.SL<<4|next), uint16(p.DLID))
	b = network.AppendUint16(network.AppendUint16(b, (sizeOnWire(p)-vcrcSize)/4), uint16(p.SLID))
	if p.GRH != nil {
		b = appendGRH(b, p.GRH)
	}

	const sequenceNumber = 0
	b = network.AppendUint16(append(b, opcodeDatagramSend, 0), uint16(pkey))
	b = network.AppendUint32(network.AppendUint32(b, uint32(p.DstQP)&queuePairBits), sequenceNumber)

	return network.AppendUint32(network.AppendUint32(b, qkey), uint32(p.SrcQP)&queuePairBits)
}

// ReadRecord returns the stream's next record, in the room of buffer.
func ReadRecord(stream io.Reader, buffer []byte) ([]byte, error) {
	const lengthAt = 8
	record := slices.Grow(buffer[:0], RecordSize+grhSize)[:RecordSize]
	if _, err := io.ReadFull(stream, record); err != nil || little.Uint32(record[lengthAt:]) == RecordSize-pcapRecordHeaderSize {
		return record, err
	}
	record = record[:RecordSize+grhSize]
	_, err := io.ReadFull(stream, record[RecordSize:])
	return record, err
}

// LostBefore returns how many packets a record says are missing before it. The count stops at 65,535.
func LostBefore(record []byte) uint64 {
	return uint64(network.Uint16(record[pcapRecordHeaderSize+erfLossCounterAt:]))
}
