package isrsimtest_test

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/isrsimtest"
	"github.com/isrsim/isrsim/sensors"
)

// promisedLab is what docs/reference/api.md shows of a lab. A change that breaks users' programs keeps this file from compiling.
type promisedLab interface {
	Act(testing.TB, isrsimtest.Action) isrsimtest.Result
	TryAct(context.Context, isrsimtest.Action) (isrsimtest.Result, error)
	Wait(testing.TB)
	Advance(testing.TB, time.Duration)
	Snapshot(testing.TB, string)
	Rewind(testing.TB, string)
	Undo(testing.TB)
	Port(testing.TB, string) isrsimtest.Port
	Ports(testing.TB, string) []isrsimtest.Port
	LEDs(testing.TB, string) map[string]boards.LED
	Sensors(testing.TB, string) map[string]sensors.Reading
	Events(testing.TB, uint64) []isrsimtest.Event
	Faults(testing.TB) []isrsimtest.Fault
	Flows(testing.TB) []isrsimtest.Flow
	Reach(testing.TB, string, string) isrsimtest.Reachability
	History(testing.TB) []isrsimtest.Input
	WithChassis(testing.TB, string, func(*chassis.Chassis))
	Do(testing.TB, ...string) string
	Try(context.Context, ...string) (string, error)
	Command(testing.TB, string, string, ...string) *exec.Cmd
	Status(testing.TB) isrsimtest.Status
	Dir() string
}

var (
	_ promisedLab                                       = (*isrsimtest.Lab)(nil)
	_ func(string, []byte) (*hwprofiles.Catalog, error) = hwprofiles.Builtin().Load

	_ = []isrsimtest.Action{
		isrsimtest.Pull{}, isrsimtest.Insert{}, isrsimtest.Replace{}, isrsimtest.Press{}, isrsimtest.Plug{}, isrsimtest.Unplug{},
		isrsimtest.Power{}, isrsimtest.Ambient{}, isrsimtest.Clean{}, isrsimtest.PutFile{},
		isrsimtest.AddFault{}, isrsimtest.ClearFaults{}, isrsimtest.StartFlow{}, isrsimtest.StopFlows{},
	}
)
