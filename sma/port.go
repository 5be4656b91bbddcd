package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// Port is a chip's port, as a chassis's items give it to a Go test.
type Port = fabric.Port

// PortState is a port's logical state.
type PortState = mad.PortState

// The logical states of a port.
const (
	PortDown   = mad.PortDown
	PortInit   = mad.PortInit
	PortArmed  = mad.PortArmed
	PortActive = mad.PortActive
)
