package fwimage

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/sim"
)

// The in-band protocol is four Sets in a vendor class. Each may be repeated,
// since its answer may be lost, and a chip runs its old firmware until the last.
const (
	burnClass mad.Class = 0x0f

	// attrBegin has the image's size as its modifier, and its device IDs as its data.
	attrBegin mad.Attribute = 0x0010
	// attrBlock has an offset as its modifier.
	attrBlock   mad.Attribute = 0x0011
	attrCommit  mad.Attribute = 0x0012
	attrRestart mad.Attribute = 0x0013

	dataOffset = 64
	blockBytes = mad.Size - dataOffset

	statusWrongChip   mad.Status = 0x0100
	statusOutOfOrder  mad.Status = 0x0200
	statusCorrupt     mad.Status = 0x0300
	statusWriteFailed mad.Status = 0x0400
)

var refusals = map[mad.Status]string{
	mad.StatusUnsupportedAttribute: "it is not an externally managed switch; update a managed one from its own CLI",
	statusWrongChip:                "wrong image: it is for another chip",
	statusOutOfOrder:               "it restarted or began another update meanwhile, and keeps its old firmware; try again",
	statusCorrupt:                  "the image arrived corrupt; try again",
	statusWriteFailed:              "its flash cannot be written; check the disk that holds the lab's folder",
}

// The pace of a transfer and the patience of its sender (assumed).
const (
	blockTime       = 20 * time.Millisecond
	responseTimeout = 500 * time.Millisecond
	attempts        = 4
)

// Target is the chip's side of the protocol.
type Target struct {
	DeviceID uint16
	// Burn is given each image that has arrived whole.
	Burn    func(Image) error
	Restart func()

	channel  mad.Channel
	expected int
	received []byte
}

// Listen answers on the chip's own port until Close.
func (t *Target) Listen(endpoint mad.Endpoint) {
	t.channel = endpoint.Open(func(packet *mad.Packet) {
		packet.Respond(t.serve(packet.MAD))
		t.channel.Send(packet)
	})
	// Nothing else on a switch chip listens for this class.
	_ = t.channel.Listen(mad.Listening(burnClass, mad.MethodSet))
}

func (t *Target) Close() { t.channel.Close() }

// Forget drops a transfer under way, as a loss of power does.
func (t *Target) Forget() { t.expected, t.received = 0, nil }

func (t *Target) serve(request mad.MAD) mad.Status {
	modifier, data := int(request.Modifier()), request[dataOffset:mad.Size]
	switch request.Attribute() {
	case attrBegin:
		var devices [maxDeviceIDs]uint16
		_, _ = binary.Decode(data, binary.BigEndian, &devices) // they fill the data exactly
		if !slices.Contains(devices[:], t.DeviceID) || modifier > maxChipImageBytes {
			return statusWrongChip
		}
		t.expected, t.received = modifier, nil
	case attrBlock:
		if modifier > len(t.received) || modifier >= t.expected {
			return statusOutOfOrder
		}
		t.received = append(t.received[:modifier], data[:min(blockBytes, t.expected-modifier)]...)
	case attrCommit:
		return t.commit()
	case attrRestart:
		t.Restart()
	default:
		return mad.StatusUnsupportedAttribute
	}
	return mad.StatusOK
}

func (t *Target) commit() mad.Status {
	image, err := Parse(t.received)
	switch {
	case t.expected == 0 || len(t.received) != t.expected:
		return statusOutOfOrder
	case err != nil:
		return statusCorrupt
	case image.FitsChip(t.DeviceID) != nil:
		return statusWrongChip
	case t.Burn(image) != nil:
		return statusWriteFailed
	}
	return mad.StatusOK
}

// Send writes an image to the chip at a LID and restarts it. It runs in the task, and tells each block's end.
func Send(task *sim.Task, from mad.Endpoint, to mad.LID, image Image, progress func(sentBytes int)) error {
	s := sender{task: task, to: to}
	s.channel = from.Open(s.receive)
	defer s.channel.Close()
	devices, err := binary.Append(nil, binary.BigEndian, image.DeviceIDs)
	if err != nil {
		return err
	}
	if err := s.set(attrBegin, len(image.Bytes), devices); err != nil {
		return err
	}
	for offset := 0; offset < len(image.Bytes); offset += blockBytes {
		end := min(offset+blockBytes, len(image.Bytes))
		if err := s.set(attrBlock, offset, image.Bytes[offset:end]); err != nil {
			return err
		}
		task.Sleep(blockTime)
		progress(end)
	}
	if err := s.set(attrCommit, 0, nil); err != nil {
		return err
	}
	return s.set(attrRestart, 0, nil)
}

type sender struct {
	task     *sim.Task
	channel  mad.Channel
	to       mad.LID
	sent     uint32
	answered bool
	status   mad.Status
	delay    time.Duration
}

func (s *sender) receive(packet *mad.Packet) {
	if uint32(packet.MAD.TID()) == s.sent && packet.Delay <= responseTimeout {
		s.answered, s.status, s.delay = true, packet.MAD.Status(), packet.Delay
	}
}

func (s *sender) set(attribute mad.Attribute, modifier int, data []byte) error {
	for range attempts {
		packet := mad.Packet{DLID: s.to, SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: make(mad.MAD, mad.Size)}
		packet.MAD.Init(burnClass, mad.MethodSet, attribute, uint32(modifier))
		s.sent, s.answered = s.sent+1, false
		packet.MAD.SetTID(uint64(s.sent))
		copy(packet.MAD[dataOffset:], data)
		s.channel.Send(&packet)
		if !s.answered {
			s.task.Sleep(responseTimeout)
			continue
		}
		s.task.Sleep(s.delay)
		if s.status == mad.StatusOK {
			return nil
		}
		if reason, known := refusals[s.status]; known {
			return fmt.Errorf("lid %d refuses: %s", s.to, reason)
		}
		return fmt.Errorf("lid %d refuses with status %#04x", s.to, uint16(s.status))
	}
	return fmt.Errorf("lid %d does not answer; check its power, the links to it and the SM", s.to)
}
