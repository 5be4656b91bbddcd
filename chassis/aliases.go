package chassis

import (
	"github.com/isrsim/isrsim/internal/event"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/sim"
	"github.com/isrsim/isrsim/internal/sm"
)

// The types that this package's signatures name, so that other modules can name them too.
// Those of packets and ports are in package sma.
type (
	Event     = event.Event
	EventKind = event.Kind
	EventLog  = event.Log
	Severity  = event.Severity

	Image   = firmware.Image
	Release = firmware.Release

	FileArea   = flash.Area
	FlashStore = flash.Store

	Scheduler     = sim.Scheduler
	Signal[T any] = sim.Signal[T]

	SMConfig      = sm.Config
	SubnetManager = sm.Manager
)
