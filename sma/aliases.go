package sma

import (
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// The types of packets and ports that the exported signatures of this module name, so that other modules can name them too.
// Their own fields and methods follow the InfiniBand specification, and may grow.
type (
	GUID      = mad.GUID
	LID       = mad.LID
	Attribute = mad.Attribute
	Class     = mad.Class
	Method    = mad.Method
	Counter   = mad.Counter
	MTU       = mad.MTU
	Speed     = mad.Speed
	Width     = mad.Width
	PortState = mad.PortState
	NodeInfo  = mad.NodeInfo
	PortInfo  = mad.PortInfo
	Endpoint  = mad.Endpoint

	Fabric = fabric.Fabric
	Node   = fabric.Node
	Port   = fabric.Port
	Link   = fabric.Link
)

// The logical states of a port.
const (
	PortDown   = mad.PortDown
	PortInit   = mad.PortInit
	PortArmed  = mad.PortArmed
	PortActive = mad.PortActive
)
