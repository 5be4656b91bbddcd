package isrsimtest

import (
	"context"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// Action is something that is done to a lab. A target is a name, a range such as h[1-4], a GUID, or a LID such as lid:21.
// The types may gain fields, so name the fields in their literals.
type Action = lab.Action

// The actions. Each does what the command of its name does.
type (
	// Pull takes the part in Target out of its slot.
	Pull = lab.Pull
	// Insert puts back the part of Target, or fits a new one of Model, or the one pulled From another slot; Partly seats it badly.
	Insert = lab.Insert
	// Replace swaps the part, cable or host adapter of Target for a new one.
	Replace = lab.Replace
	// Press pushes the button Target for the time Hold.
	Press = lab.Press
	// Unplug takes the cable or power cord out of Target.
	Unplug = lab.Unplug
	// Plug puts it back, or leads a cable from Target To another port.
	Plug = lab.Plug
	// Power switches the host or chassis Target, as Action says: On, Off or Cycle.
	Power = lab.Power
	// Clean clears the air intake of the chassis Target.
	Clean = lab.Clean
	// Ambient sets the room's temperature to Celsius.
	Ambient = lab.Ambient
	// AddFault puts a fault of some Kind, with Params, into Target.
	AddFault = lab.AddFault
	// ClearFaults ends the fault with an ID, or All.
	ClearFaults = lab.ClearFaults
	// StartFlow starts traffic of a Pattern among Hosts, with Params.
	StartFlow = lab.StartFlow
	// StopFlows stops the flow with an ID, or All.
	StopFlows = lab.StopFlows
	// PutFile stores Data under Name in the file area of Chassis, or on the lab's FTP server.
	PutFile = lab.PutFile
)

// The types of the actions' fields.
type (
	// Duration is a time.Duration that is written as text in JSON.
	Duration = text.Span
	// Celsius is a temperature.
	Celsius = lab.Celsius
	// Params are settings as they are written on a command line, by key.
	Params = param.Values
	// PowerAction is On, Off or Cycle.
	PowerAction = lab.PowerAction
)

// What can be done with a power switch.
const (
	On    = lab.PowerOn
	Off   = lab.PowerOff
	Cycle = lab.PowerCycle
)

// Result is what an action did. It may gain fields.
type Result struct {
	// Message has a line for each target.
	Message string
	// Faults and Flows are those that it began or ended.
	Faults []Fault
	Flows  []Flow
}

// Act takes an action that has to succeed.
func (l *Lab) Act(t testing.TB, action Action) Result {
	t.Helper()
	result, err := l.TryAct(context.Background(), action)
	if err != nil {
		t.Fatalf("isrsimtest: %s: %v", lab.CommandLine(lab.Command(action)), err)
	}
	return result
}

// TryAct is Act for an action that may be refused.
func (l *Lab) TryAct(ctx context.Context, action Action) (Result, error) {
	result, err := l.app.Server().Do(input.WithSource(ctx, input.Test), action)
	return Result{result.Message(), result.Faults, result.Flows}, err
}

// Wait returns when no boot, link training or sweep is under way. On the manual clock it lets time pass to get there.
func (l *Lab) Wait(t testing.TB) {
	t.Helper()
	call(t, l, api.Wait, api.WaitRequest{})
}

// Advance lets virtual time pass.
func (l *Lab) Advance(t testing.TB, by time.Duration) {
	t.Helper()
	if by < 0 {
		t.Fatalf("isrsimtest: cannot advance by %v; Rewind goes back", by)
	}
	call(t, l, api.Advance, api.AdvanceRequest{By: api.Duration(by)})
}

// Snapshot names the present, for Rewind.
func (l *Lab) Snapshot(t testing.TB, name string) {
	t.Helper()
	call(t, l, api.Snapshot, api.SnapshotRequest{Name: name})
}

// Rewind goes back to a snapshot, or by a time such as "5m". The lab keeps its addresses.
func (l *Lab) Rewind(t testing.TB, to string) {
	t.Helper()
	call(t, l, api.Rewind, api.RewindRequest{To: to})
}

// Undo goes back to just before the last action.
func (l *Lab) Undo(t testing.TB) {
	t.Helper()
	call(t, l, api.Undo, api.None{})
}

// call runs an operation that has to succeed. It does not use the test's context, which ends before the cleanups.
func call[In, Out any](t testing.TB, l *Lab, operation api.Operation[In, Out], in In) Out {
	t.Helper()
	client := api.NewClient(l.dir)
	client.Source, client.Local = input.Test, l.app.Server()
	out, err := operation.Call(context.Background(), client, in)
	if err != nil {
		t.Fatalf("isrsimtest: %v", err)
	}
	return out
}
