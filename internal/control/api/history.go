package api

import (
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// The operations on a lab's past. Whoever keeps the lab serves them, since a rewind replaces this server too.
var (
	History       = Get[None, []Input]("/v1/history", "List what has been done to the lab")
	HistoryScript = Get[None, Document]("/v1/history/script", "Get the history as a script for run")
	HistoryReach  = Get[None, KeptPast]("/v1/history/reach", "Say how far back the lab can go, and how finely")
	Dismiss       = Post[None, Done]("/v1/history/dismiss", "Accept the loss of the inputs that a replay has refused")
	Snapshot      = Post[SnapshotRequest, Done]("/v1/snapshot", "Name the present, to rewind to later")
	Rewind        = Post[RewindRequest, Done]("/v1/rewind", "Go back to a snapshot, or by a time")
	Undo          = Post[None, Done]("/v1/undo", "Go back to just before the last action")
	// Replay is the one operation that is answered during a rewind.
	Replay = Get[None, ReplayProgress](ReplayPath, "Say how far a rewind has come")
)

// The paths of Replay, and of the recording as a file.
const (
	ReplayPath    = "/v1/replay"
	RecordingPath = "/v1/history/recording"
)

// Input is one line of the history.
type Input struct {
	Sequence int          `json:"seq"`
	Time     time.Time    `json:"time" doc:"The lab's virtual date"`
	Source   input.Source `json:"source" doc:"command, api, panel, script, exercise, rig, host, test, or the way in of a login, such as ssh"`
	Text     string       `json:"text"`
	Action   bool         `json:"action" doc:"It can be undone"`
	Refused  string       `json:"refused,omitempty" doc:"Why the lab did not take it when it was replayed"`
}

// KeptPast says which moments a rewind can lead to. The start and every snapshot always are among them.
type KeptPast struct {
	Thinned      bool      `json:"thinned" doc:"Some moments are no longer kept"`
	WholeFrom    time.Time `json:"whole_from" doc:"Every moment from this virtual date on is kept"`
	Earlier      int       `json:"earlier" doc:"How many checkpoints are kept of the time before that"`
	Widest       text.Span `json:"widest" doc:"The longest virtual time between two moments that are kept"`
	Checkpoint   time.Time `json:"checkpoint" doc:"The virtual date of the newest checkpoint"`
	NoCheckpoint string    `json:"no_checkpoint,omitempty" doc:"Why a newer one that is due has not been taken"`
	Unsaved      string    `json:"unsaved,omitempty" doc:"Why the disk lacks the newest part of the recording, which is then only in memory"`
}

type SnapshotRequest struct {
	Name string `json:"name" maxLength:"64" example:"before-swap"`
}

type RewindRequest struct {
	To       string `json:"to" maxLength:"64" example:"5m" doc:"A snapshot's name, or how much virtual time to go back"`
	Sequence int    `json:"seq,omitempty" minimum:"0" doc:"Of several snapshots with that name, the one on this line of the history; the last if left out"`
}

type ReplayProgress struct {
	Progress string `json:"progress,omitempty" doc:"Left out unless a replay is under way"`
}
