package api

import (
	"context"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// Document is the content of a file, which the caller writes where it likes.
type Document struct {
	Text string `json:"text"`
}

// Save returns the lab as it stands, as a lab file.
var Save = view("/v1/save", "Get the lab as it stands, as a lab file", func(_ context.Context, s *Server, _ None) (Document, error) {
	snapshot, err := loop.Get(s.Loop, func() (*labfile.Snapshot, error) { return labfile.Capture(s.Lab), nil })
	if err != nil {
		return Document{}, err
	}
	text, err := snapshot.YAML()
	return Document{string(text)}, err
})

// ExportRequest chooses the format of an export.
type ExportRequest struct {
	Format topofile.Format `query:"format" enum:"ibnetdiscover,dot,csv,node-name-map" default:"ibnetdiscover"`
}

// Export returns the true fabric in another tool's format.
var Export = view("/v1/export", "Get the fabric as ibnetdiscover output, Graphviz or a cabling table", func(_ context.Context, s *Server, in ExportRequest) (Document, error) {
	snapshot, err := loop.Get(s.Loop, func() (*topofile.Snapshot, error) { return topofile.Capture(s.Lab), nil })
	if err != nil {
		return Document{}, err
	}
	return Document{string(snapshot.Write(in.Format))}, nil
})
