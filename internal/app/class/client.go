package class

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

func isRunning(dir labdir.Dir) bool {
	connection, err := labsocket.Dial(dir, controlSocket)
	if err == nil {
		connection.Close()
	}
	return err == nil
}

// NewClient returns a client of the class that runs in a folder.
func NewClient(dir labdir.Dir) (api.Client, error) {
	if !isRunning(dir) {
		return api.Client{}, fmt.Errorf("no class is running in %s; `isrsim class start` starts it", dir)
	}
	client := api.NewClient(dir)
	client.HTTP = &http.Client{Transport: &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return labsocket.Dial(dir, controlSocket) },
		DisableKeepAlives: true,
	}}
	return client, nil
}

// asOwner is a seat's transport for the class's own requests.
type asOwner struct{ *http.Transport }

func (t asOwner) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(roleHeader, string(lab.Owner))
	return t.Transport.RoundTrip(r)
}

func (s *seat) client() api.Client {
	client := api.NewClient(s.orders.Dir)
	client.HTTP = &http.Client{Transport: asOwner{s.transport}}
	return client
}
