package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/isrsim/isrsim/internal/access/capture"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const (
	// maxCaptures is how many captures a lab serves at once.
	maxCaptures = 8
	// captureHeader names a capture for stopCapture, and lostTrailer counts the packets that its reader was too slow for.
	captureHeader = "Isrsim-Capture"
	lostTrailer   = "Isrsim-Lost"
)

type StopCaptureRequest struct {
	Capture string `json:"capture" maxLength:"64" doc:"The Isrsim-Capture header of the stream"`
}

var captureStream = raw(http.MethodGet, "/v1/capture", "Follow the management packets as pcap", "application/vnd.tcpdump.pcap",
	streamCapture, "host", "port", "new_programs")

var stopCapture = action("/v1/capture/stop", "End a capture's stream after the packets that it has taken",
	onModel(func(s *Server, in StopCaptureRequest) (Done, error) {
		stop := s.captures[in.Capture]
		if stop == nil {
			return Done{}, errors.New("no capture of that name is running")
		}
		stop()
		return Done{"the capture has stopped"}, nil
	}))

func captureScope(query url.Values) (scope capture.Scope, err error) {
	for name := range query {
		switch value := query.Get(name); name {
		case "host":
			scope.Host = value
		case "port":
			scope.Port = value
		case "new_programs":
			scope.NewPrograms, err = strconv.ParseBool(value)
			if err != nil {
				return scope, errors.New("new_programs must be true or false")
			}
		default:
			return scope, fmt.Errorf("there is no parameter %.40q; use host, port or new_programs", name)
		}
	}
	return scope, scope.Check()
}

func streamCapture(s *Server, w http.ResponseWriter, r *http.Request) {
	scope, err := captureScope(r.URL.Query())
	if err != nil {
		Refuse(w, Invalid(err))
		return
	}
	ctx, end := context.WithCancel(r.Context())
	defer end()
	name := rand.Text()
	tap, err := loop.Get(s.Loop, func() (*capture.Capture, error) {
		if err := ctx.Err(); err != nil {
			return nil, err // the lab is stopping
		}
		if len(s.captures) >= maxCaptures {
			return nil, fmt.Errorf("the lab serves at most %d captures at once; stop one first", maxCaptures)
		}
		tap, err := capture.Start(s.Lab, scope)
		if err == nil {
			s.captures[name] = func() {
				tap.Stop()
				end()
			}
		}
		return tap, err
	})
	if err != nil {
		Refuse(w, err)
		return
	}
	defer func() {
		// A lab that has stopped sends no packets.
		_ = s.Loop.Do(func() {
			tap.Stop()
			delete(s.captures, name)
		})
	}()
	w.Header().Set("Content-Type", "application/vnd.tcpdump.pcap")
	w.Header().Set(captureHeader, name)
	w.Header().Set("Trailer", lostTrailer)
	lost, _ := tap.Stream(ctx, flushing{w}) // a reader that has gone cannot be told
	w.Header().Set(lostTrailer, strconv.FormatUint(lost, 10))
}

// flushing sends each write on at once.
type flushing struct{ http.ResponseWriter }

func (f flushing) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.ResponseWriter).Flush()
}

// CaptureStream is a running capture. Reading it gives pcap, up to the end of the capture, the lab or its present run.
type CaptureStream struct {
	io.ReadCloser
	client Client
	answer *http.Response
}

// Capture returns once the tap is in place.
func (c Client) Capture(ctx context.Context, scope capture.Scope) (*CaptureStream, error) {
	query := url.Values{"host": {scope.Host}, "port": {scope.Port}, "new_programs": {strconv.FormatBool(scope.NewPrograms)}}
	answer, err := c.request(ctx, http.MethodGet, captureStream+"?"+query.Encode(), nil) //nolint:bodyclose // the stream closes it
	if err != nil {
		return nil, err
	}
	return &CaptureStream{answer.Body, c, answer}, nil
}

// Stop takes the tap away. The stream ends after the packets taken so far.
func (s *CaptureStream) Stop(ctx context.Context) error {
	_, err := stopCapture.Call(ctx, s.client, StopCaptureRequest{s.answer.Header.Get(captureHeader)})
	return err
}

// Lost returns how many packets the reader was too slow for. It is 0 unless the stream has been read to its end.
func (s *CaptureStream) Lost() uint64 {
	lost, _ := strconv.ParseUint(s.answer.Trailer.Get(lostTrailer), 10, 64)
	return lost
}
