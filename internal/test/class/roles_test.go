package class

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// allRoutes returns those of the control API's description, which has the panel's too.
func allRoutes(t *testing.T, r room) (routes []string) {
	var described struct {
		Paths map[string]map[string]json.RawMessage `json:"paths"`
	}
	_, answer := ask(t, r.Seats[0].API, r.instructorToken(), "GET /openapi.json", "")
	if err := json.Unmarshal([]byte(answer), &described); err != nil || len(described.Paths) < 40 {
		t.Fatalf("%d paths: %v", len(described.Paths), err)
	}
	for path, operations := range described.Paths {
		for method := range operations {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func TestATraineeGetsOnlyWhatATraineeDoes(t *testing.T) {
	t.Parallel()
	r := startClass(t, 23300, "--seats", "2", "--lab", "isr9024d-m")
	own, other := r.Seats[0], r.Seats[1]
	r.Run("class", "assign", "swap-psu", own.Name)

	t.Run("every route has a role", func(t *testing.T) { tryEveryRoute(t, r) })

	t.Run("what is the instructor's", func(t *testing.T) {
		for _, route := range []string{
			"POST /v1/scenario/solve", "GET /v1/faults", "POST /v1/faults", "POST /v1/faults/clear", "GET /v1/save", "GET /v1/export", "GET /metrics",
			"GET /v1/history/recording", "POST /v1/files/put", "POST /v1/down", "GET /v1/unheard-of", "GET /v1/%73ave", "GET /assets/..%2fv1%2fsave",
		} {
			if status, answer := ask(t, own.API, own.Token, route, "{}"); status != http.StatusForbidden {
				t.Errorf("%s: %d %.100s", route, status, answer)
			}
		}
		site, _ := url.Parse(r.Instructor)
		for _, route := range []string{"GET /", "GET /class/seats", "POST /class/stop", "GET /class/results.csv"} {
			if status, _ := ask(t, "http://"+site.Host, own.Token, route, ""); status != http.StatusUnauthorized {
				t.Errorf("%s: %d", route, status)
			}
		}
	})

	t.Run("no cause and no other token shows", func(t *testing.T) {
		if status, answer := ask(t, own.API, r.instructorToken(), "POST /v1/scenario/fault", `{"kind": "dead-lanes", "target": "h9/1"}`); status != http.StatusOK {
			t.Fatal(answer)
		}
		do[api.Done](t, own, "POST /v1/rewind", `{"to": "1h"}`)
		do[api.LabStatus](t, own, "POST /v1/wait", "{}")
		if port := do[api.PortView](t, r.asInstructor(own), "GET /v1/port?target=h9/1", ""); port.Width != "1X" {
			t.Errorf("after a rewind the instructor's fault is gone: %+v", port)
		}
		for _, route := range []string{"GET /v1/port?target=h9/1", "GET /v1/sensors", "GET /v1/events"} {
			during, _ := ask(t, own.API, own.Token, route, "")
			outside, _ := ask(t, other.API, other.Token, route, "")
			if during != http.StatusForbidden || outside != http.StatusOK {
				t.Errorf("%s answers %d in an exercise, and %d outside", route, during, outside)
			}
		}
		for _, route := range []string{"GET /v1/status", "GET /panel/events", "GET /panel/map", "GET /v1/history", "GET /v1/chassis"} {
			_, answer := ask(t, own.API, own.Token, route, "")
			for _, secret := range []string{r.instructorToken(), "dead-lanes", "psu-failure", `"condition":"failed"`} {
				if strings.Contains(answer, secret) {
					t.Errorf("%s shows %q", route, secret)
				}
			}
		}
		_, answer := ask(t, own.API, r.instructorToken(), "GET /v1/chassis", "")
		harness.Contains(t, answer, `"condition":"failed"`)
		do[api.Done](t, own, "POST /v1/replace", `{"target": "h9/1"}`)
		if grade := do[scenario.Grade](t, own, "POST /v1/scenario/check", ""); len(grade.Deductions) > 0 {
			t.Errorf("mending the instructor's fault costs points: %+v", grade.Deductions)
		}
	})
}

func TestASeatSendsNoSyslog(t *testing.T) {
	t.Parallel()
	seat := startClass(t, 23400, "--seats", "1", "--lab", "isr9024d-m").Seats[0]
	plain := harness.Up(t, "isr9024d-m")
	listen := func() (net.PacketConn, string) {
		socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { socket.Close() })
		_, port, _ := net.SplitHostPort(socket.LocalAddr().String())
		return socket, "server add 127.0.0.1:" + port + " info"
	}
	fromSeat, line := listen()
	if result := do[api.CLIResult](t, seat, "POST /v1/cli", `{"lines": ["config", "syslog", `+strconv.Quote(line)+`]}`); result.Error != "" {
		t.Fatal(result.Error)
	}
	do[api.Done](t, seat, "POST /v1/unplug", `{"target": "h2/1"}`)
	do[api.Done](t, seat, "POST /v1/undo", "")
	do[api.Done](t, seat, "POST /v1/unplug", `{"target": "h2/1"}`)
	do[api.LabStatus](t, seat, "POST /v1/wait", "{}")
	tested := do[api.CLIResult](t, seat, "POST /v1/cli", `{"lines": ["config", "syslog", "syslog test"]}`)
	harness.Contains(t, tested.Output, "not sent: a seat of a class")

	fromPlain, line := listen()
	plain.Run("cli", "sw1", "config", "syslog", line)
	plain.Run("unplug", "h2/1")
	datagram := make([]byte, 2048)
	_ = fromPlain.SetDeadline(time.Now().Add(harness.Patience))
	if _, _, err := fromPlain.ReadFrom(datagram); err != nil {
		t.Fatalf("the same lines do nothing in a lab of one's own: %v", err)
	}
	_ = fromSeat.SetDeadline(time.Now().Add(100 * time.Millisecond))
	if n, _, err := fromSeat.ReadFrom(datagram); err == nil {
		t.Errorf("the seat sent %q", datagram[:n])
	}
}

func tryEveryRoute(t *testing.T, r room) {
	own, other := r.Seats[0], r.Seats[1]
	for _, route := range allRoutes(t, r) {
		method, path, _ := strings.Cut(route, " ")
		role, stated := api.RoleOf(method, path)
		if !stated {
			t.Errorf("%s has no role; state it in internal/control/api/roles.go", route)
		}
		if status, _ := ask(t, own.API, other.Token, route, "{}"); status != http.StatusUnauthorized {
			t.Errorf("%s answers another seat's token with %d", route, status)
		}
		if role != lab.Owner {
			continue
		}
		if status, _ := ask(t, own.API, own.Token, route, "{}"); status != http.StatusForbidden {
			t.Errorf("%s answers a trainee with %d", route, status)
		}
	}
}
