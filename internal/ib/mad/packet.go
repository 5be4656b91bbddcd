package mad

import "time"

// Packet is a MAD with the addresses that it travels under.
type Packet struct {
	SLID, DLID   LID
	SrcQP, DstQP QP
	SL           uint8
	// PKey is ignored on the SMI queue. On the other, 0 takes the first key of the sender's table.
	PKey PKey
	// MAD is Size bytes, or a whole reassembled RMPP message.
	MAD MAD
	// Delay is how long slow agents have held the packet. Delivery takes one
	// call, so the final receiver spends the delay, on whichever clock it lives by.
	Delay time.Duration
	// Outside marks a request from a program that runs on the wall clock.
	Outside bool
	// GRH is nil unless the sender asked for one.
	GRH *GRH
}

// GRH is a packet's global route header (IBA 8.3).
type GRH struct {
	Source, Destination    GID
	FlowLabel              uint32
	TrafficClass, HopLimit uint8
}

// TurnAround addresses the packet back to its sender.
func (p *Packet) TurnAround() {
	p.SLID, p.DLID = p.DLID, p.SLID
	p.SrcQP, p.DstQP = p.DstQP, p.SrcQP
	if p.GRH != nil {
		p.GRH.Source, p.GRH.Destination = p.GRH.Destination, p.GRH.Source
	}
}

// Respond turns a request into its GetResp in place.
func (p *Packet) Respond(status Status) {
	p.TurnAround()
	p.MAD.SetMethod(MethodGetResp)
	p.MAD.SetStatus(status)
	if p.MAD.Class() == ClassSubnetDirected {
		SMP(p.MAD).SetReturning(true)
	}
}

// Receiver takes delivery of a packet. The packet is only lent: a receiver may
// rewrite and send it, and copies what it wants to keep.
type Receiver func(*Packet)

// Interest selects the requests that a program wants to be given.
type Interest struct {
	Class Class `json:"class"`
	// Version 0 takes every class version, unless Exact is set.
	Version uint8 `json:"version,omitempty"`
	Exact   bool  `json:"exact,omitempty"`
	// OUI is compared for the vendor classes that carry one.
	OUI uint32 `json:"oui,omitempty"`
	// Methods has one bit for each request method.
	Methods [2]uint64 `json:"methods"`
}

// Listening returns an interest in some methods of a class.
func Listening(class Class, methods ...Method) Interest {
	interest := Interest{Class: class}
	for _, method := range methods {
		interest.Methods[method/64] |= 1 << (method % 64)
	}
	return interest
}

func (i Interest) anyVersion() bool { return i.Version == 0 && !i.Exact }

// Matches reports whether the request is one of those wanted.
func (i Interest) Matches(m MAD) bool {
	method := m.Method() &^ responseBit
	return i.Class == m.Class() &&
		(i.anyVersion() || i.Version == m.ClassVersion()) &&
		(!i.Class.HasOUI() || i.OUI == m.OUI()) &&
		i.Methods[method/64]&(1<<(method%64)) != 0
}

// Overlaps reports whether one request could match both interests.
func (i Interest) Overlaps(other Interest) bool {
	return i.Class == other.Class && i.OUI == other.OUI &&
		(i.anyVersion() || other.anyVersion() || i.Version == other.Version) &&
		i.Methods[0]&other.Methods[0]|i.Methods[1]&other.Methods[1] != 0
}

// Endpoint is a port on which management programs run: an HCA port, or port 0 of a switch.
type Endpoint interface {
	Open(Receiver) Channel
}

// Channel is one program's access to an endpoint, as a kernel gives it.
type Channel interface {
	// Send puts a packet on its way, and may rewrite it. In a request the upper
	// half of the transaction ID is replaced, to lead the response back here.
	// A response from inside the model arrives before Send returns.
	Send(*Packet)
	// Listen asks for unsolicited requests. It fails if another program has them.
	Listen(Interest) error
	// SetIsSM announces or withdraws a subnet manager on the port.
	SetIsSM(bool)
	// Close ends the access, and withdraws what it announced.
	Close()
}
