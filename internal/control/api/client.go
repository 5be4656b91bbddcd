package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim/input"
)

// SocketName is the control socket's name in the lab's folder.
const SocketName = "control.sock"

// baseURL stands before every path that is requested through the socket.
const baseURL = "http://localhost"

// Client calls the lab that runs in a folder.
type Client struct {
	HTTP *http.Client
	// Source is what the history names as the source of its actions.
	Source input.Source
	// Local, if set, is the lab's server in this process. The operations that it serves itself are then called directly.
	Local *Server

	dir labdir.Dir
}

// NewClient returns a client. It connects when it is first used.
func NewClient(dir labdir.Dir) Client {
	return Client{HTTP: &http.Client{Transport: &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return labsocket.Dial(dir, SocketName) },
		DisableKeepAlives: true,
	}}, dir: dir}
}

// Error is a refusal by the lab.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Invalid reports that the input could never be right, whatever the lab's state.
func (e *Error) Invalid() bool { return e.Status == http.StatusUnprocessableEntity }

func (o Operation[In, Out]) Call(ctx context.Context, client Client, in In) (out Out, err error) {
	if client.Local != nil && o.handle != nil {
		out, err = o.handle(input.WithSource(ctx, client.Source), client.Local, in)
		if err != nil {
			problem := refusal(err)
			return out, &Error{problem.GetStatus(), problem.Error()}
		}
		return out, nil
	}
	path, body := o.path, []byte(nil)
	if o.method == http.MethodGet {
		path += "?" + query(reflect.ValueOf(in)).Encode()
	} else {
		body, err = json.Marshal(in)
		if err != nil {
			return out, err
		}
	}
	answer, err := client.Open(ctx, o.method, path, body)
	if err != nil {
		return out, err
	}
	defer answer.Close()
	return out, json.NewDecoder(answer).Decode(&out)
}

func query(in reflect.Value) url.Values {
	values := url.Values{}
	for field, value := range in.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("query"), ","); name != "" && !value.IsZero() {
			values.Set(name, fmt.Sprint(value))
		}
	}
	return values
}

// suspicionInterval is how often a caller that is kept waiting looks whether the lab's process is stopped.
const suspicionInterval = time.Second

// do gives up on a lab whose process is stopped, since the system still takes connections for it.
func (c Client) do(request *http.Request) (*http.Response, error) {
	// Not cancelled on success: the answer's body is read under it.
	ctx, cancel := context.WithCancelCause(request.Context())
	unanswered, answered := context.WithCancel(ctx)
	defer answered()
	go wake.Every(unanswered, suspicionInterval, func() {
		if err := c.dir.CheckAwake(); err != nil {
			cancel(err)
		}
	})
	return c.HTTP.Do(request.WithContext(ctx))
}

// Open makes a request, and returns the body of a successful answer.
func (c Client) Open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	answer, err := c.request(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	return answer.Body, nil
}

func (c Client) request(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(sourceHeader, string(c.Source))
	answer, err := c.do(request)
	if suspended, is := errors.AsType[labdir.SuspendedError](err); is {
		return nil, suspended
	}
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return nil, errors.New("the lab stopped before it answered")
	}
	if absent, is := errors.AsType[labdir.NotRunningError](err); is {
		return nil, absent
	}
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return nil, fmt.Errorf("stopped waiting for the lab: %w", context.Cause(ctx))
	}
	if err != nil {
		return nil, fmt.Errorf("the lab did not answer: %w", errors.Unwrap(err))
	}
	if answer.StatusCode < http.StatusBadRequest {
		return answer, nil
	}
	defer answer.Body.Close()
	problem := huma.ErrorModel{Detail: answer.Status}
	_ = json.NewDecoder(answer.Body).Decode(&problem) // the status line will do for an answer that is not ours
	for _, detail := range problem.Errors {
		problem.Detail += fmt.Sprintf(": %s: %s", strings.TrimPrefix(detail.Location, "body."), detail.Message)
	}
	return nil, &Error{answer.StatusCode, problem.Detail}
}
