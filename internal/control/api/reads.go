package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/sim/input"
)

// readingCommands are the commands that look into a lab, by their routes.
var readingCommands = map[string]string{
	"/v1/reach": "reach", "/v1/port": "port", "/v1/leds": "leds", "/v1/sensors": "sensors", "/v1/chassis": "show", "/v1/i2c": "i2c",
}

// maxReadText keeps a line of the history short, whatever was asked.
const maxReadText = 200

// NoteRead puts a command that only reads into an exercise's history, for its debrief.
func (s *Server) NoteRead(source input.Source, command string) {
	if s.IsExercise.Load() {
		command = strings.ToValidUTF8(strings.TrimSpace(command[:min(len(command), maxReadText)]), "")
		_ = s.Loop.Do(func() { s.Lab.Clock.Door.Read(source, command) }) // a lab that has stopped has no more history
	}
}

// Program is one that is started on a host. Its arguments are left out, since they may hold secrets.
type Program struct {
	Host string `json:"host,omitempty"`
	Name string `json:"name"`
}

// NoteProgram is for `exec`, of whose programs the lab sees only the MADs.
var NoteProgram = action("/v1/history/program", "Name a program that has been started in an exercise's history", func(ctx context.Context, s *Server, p Program) (None, error) {
	// Those of an exercise's own steps would give its goals away.
	if input.SourceOf(ctx) == input.Command {
		s.NoteRead(input.Command, strings.TrimPrefix(p.Host+": "+p.Name, ": "))
	}
	return None{}, nil
})

// noteRead leaves out the requests of pages and programs, which ask again and again.
func (s *Server) noteRead(r *http.Request) {
	command := readingCommands[r.URL.Path]
	if command == "" || requestSource(r) != input.Command {
		return
	}
	query := r.URL.Query()
	for _, key := range slices.Sorted(maps.Keys(query)) {
		command += " " + strings.Join(query[key], " ")
	}
	s.NoteRead(input.Command, command)
}
