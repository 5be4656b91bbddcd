package cli

import (
	"context"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// maxStoredSessions is far more than the logins that a switch takes at once.
const maxStoredSessions = 1 << 16

// Persist holds who is logged in, so that the commands recorded after a checkpoint find their sessions.
// Those that it loads have no terminal, as after a replay.
func (s *Switch) Persist(a *state.Archive) {
	state.Count(a, "logins", &s.logins)
	state.List(a, "sessions", &s.sessions, maxStoredSessions, func(held **Session) {
		if a.Loading() {
			*held = &Session{sw: s, mode: s.dialect.Top}
		}
		session := *held
		state.Count(a, "number", &session.id)
		state.String(a, "user", &session.user)
		state.String(a, "origin", &session.origin)
		state.Date(a, "since", &session.since, time.UTC)
		state.OneOf(a, "level", &session.level, chassis.Guest, chassis.Admin, chassis.Privileged)
		if a.Loading() {
			session.ctx, session.cancel = context.WithCancel(context.Background())
			session.refresh()
		}
	})
}
