package api

import (
	"context"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Document is the content of a file, which the caller writes where it likes.
type Document struct {
	Text string `json:"text"`
}

var Save = view("/v1/save", "Get the lab as it stands, as a lab file", func(_ context.Context, s *Server, _ None) (Document, error) {
	snapshot, err := loop.Get(s.Loop, func() (*labfile.Snapshot, error) { return labfile.Capture(s.Lab), nil })
	if err != nil {
		return Document{}, err
	}
	text, err := snapshot.YAML()
	return Document{string(text)}, err
})

type ExportRequest struct {
	Format topofile.Format `query:"format" enum:"ibnetdiscover,dot,csv,node-name-map" default:"ibnetdiscover"`
}

var Export = view("/v1/export", "Get the fabric as ibnetdiscover output, Graphviz or a cabling table", func(_ context.Context, s *Server, in ExportRequest) (Document, error) {
	snapshot, err := loop.Get(s.Loop, func() (*topofile.Snapshot, error) { return topofile.Capture(s.Lab), nil })
	if err != nil {
		return Document{}, err
	}
	return Document{string(snapshot.Write(in.Format))}, nil
})

// MaxFileBytes is the largest file that fits a request, in base64.
const MaxFileBytes = 750 << 10

// PutFile does what an upload by SFTP would.
var PutFile = action("/v1/files/put", "Put a file into a switch's file area", func(ctx context.Context, s *Server, in lab.PutFile) (Done, error) {
	done, err := take(ctx, s, in)
	if err == nil {
		err = s.Lab.Site().FTP.Sync() // all of a lab's flash is one store
	}
	return done, err
})

// UpdateByI2C writes chip firmware over the service cable. The time that it takes passes in virtual time.
var UpdateByI2C = action("/v1/i2c/update", "Update a switch's chip firmware over I²C", func(ctx context.Context, s *Server, in lab.UpdateByI2C) (Done, error) {
	result, err := s.Do(ctx, in)
	var lines []string
	for _, update := range result.Updates {
		var progress string
		for over := false; err == nil && !over; {
			err = s.Loop.Advance(ctx, time.Second)
			if err == nil {
				over, err = loop.Get(s.Loop, func() (bool, error) {
					progress = strings.Join(update.Lines, "; ")
					return update.Done, update.Err
				})
			}
		}
		lines = append(lines, progress)
	}
	return Done{strings.Join(lines, "\n")}, err
})
