package lab

import (
	"github.com/isrsim/isrsim/internal/lab/fault"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/lab/traffic"
)

// The types in a Lab's own signatures, so that its users need not import each of its parts.
type (
	Spec        = spec.Lab
	ChassisSpec = spec.Chassis
	HostSpec    = spec.Host
	CableSpec   = spec.Cable
	PartSpec    = spec.Part
	ChipSpec    = spec.Chip
	PortSpec    = spec.Port
	TraceSpec   = spec.Trace
	JackSpec    = spec.Jack
	ListenSpec  = spec.Listen
	AccessSpec  = spec.Access
	FaultSpec   = spec.Fault
	FlowSpec    = spec.Flow
	Rating      = spec.Rating

	Options     = room.Options
	Target      = room.Target
	Host        = room.Host
	Socket      = room.Socket
	Cable       = room.Cable
	Insertion   = room.Insertion
	PowerAction = room.PowerAction

	FaultStatus  = fault.Status
	FlowStatus   = traffic.FlowStatus
	Reachability = traffic.Reachability
)

// The kinds of target beside those of a chassis, and what can be done with a power switch.
const (
	ChassisItem = room.ChassisItem
	HostItem    = room.HostItem

	PowerOn    = room.PowerOn
	PowerOff   = room.PowerOff
	PowerCycle = room.PowerCycle
)
