package chassis

import (
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// The types that this package's signatures name, so that other modules can name them too.
// Those of packets and ports are in package sma.
type (
	Event     = event.Event
	EventKind = event.Kind
	EventLog  = event.Log
	Severity  = event.Severity

	Image   = fwimage.Image
	Release = fwimage.Release

	FileArea   = flash.Area
	FlashStore = flash.Store

	Scheduler     = sim.Scheduler
	Signal[T any] = sim.Signal[T]

	SMConfig      = sm.Config
	SubnetManager = sm.Manager
)
