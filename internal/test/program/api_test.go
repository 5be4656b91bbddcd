package program

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
)

// site is a lab's control API on TCP.
type site struct {
	t            *testing.T
	origin, auth string
}

func openSite(t *testing.T, lab *harness.Lab) site {
	t.Helper()
	address, err := url.Parse(lab.Status().Web)
	if err != nil {
		t.Fatal(err)
	}
	return site{t, "http://" + address.Host, "Bearer " + address.Query().Get("token")}
}

// ask makes a request with the token, a POST if it has a body. Headers come in pairs, and override.
func (s site) ask(path, body string, headers ...string) (int, string) {
	s.t.Helper()
	if body == "" {
		return s.send(http.MethodGet, path, body, headers...)
	}
	return s.send(http.MethodPost, path, body, headers...)
}

func (s site) send(method, path, body string, headers ...string) (int, string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.origin+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Authorization", s.auth)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(answer.Body)
	return answer.StatusCode, string(text)
}

func TestTCPRefusesWhatItShould(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9096")
	s, before := openSite(t, lab), lab.Run("events")
	const pull = `{"target": "sw1/line3"}`
	for name, c := range map[string]struct {
		body    string
		headers []string
		want    int
	}{
		"no token":       {pull, []string{"Authorization", ""}, http.StatusUnauthorized},
		"wrong token":    {pull, []string{"Authorization", s.auth + "x"}, http.StatusUnauthorized},
		"foreign Host":   {pull, []string{"Host", "rebound.example"}, http.StatusForbidden},
		"foreign Origin": {pull, []string{"Origin", "http://other.example"}, http.StatusForbidden},
		"null Origin":    {pull, []string{"Origin", "null"}, http.StatusForbidden},
		"not JSON":       {"{", nil, http.StatusBadRequest},
		"unknown field":  {`{"target": "sw1/line3", "force": true}`, nil, http.StatusUnprocessableEntity},
		"no target":      {`{}`, nil, http.StatusUnprocessableEntity},
		"unknown part":   {`{"target": "sw1/line99"}`, nil, http.StatusNotFound},
		"too large":      {strings.Repeat(" ", api.MaxRequestBytes) + pull, nil, http.StatusRequestEntityTooLarge},
	} {
		if status, text := s.ask("/v1/pull", c.body, c.headers...); status != c.want {
			t.Errorf("%s: got %d %s, want %d", name, status, text, c.want)
		}
	}
	for path, want := range map[string]string{
		"/v1/leds?chassis=sw9": `"status":422`, "/v1/pull": `"status":405`, "/v1/staus": "did you mean /v1/status?",
		"/v1/leds?target=sw1/psu1/ac&token=" + strings.TrimPrefix(s.auth, "Bearer "): `{"sw1/psu1/ac":`,
	} {
		_, text := s.ask(path, "")
		harness.Contains(t, text, want)
	}
	// No body is not a body of zeros.
	for path, want := range map[string]int{"/v1/ambient": http.StatusBadRequest, "/v1/wait": http.StatusOK} {
		if status, text := s.send(http.MethodPost, path, ""); status != want {
			t.Errorf("%s without a body: got %d %s, want %d", path, status, text, want)
		}
	}
	if lab.Run("events") != before {
		t.Error("a refused request changed the lab")
	}
	if status, text := s.ask("/v1/pull", pull, "Origin", s.origin); status != http.StatusOK {
		t.Errorf("the page's own request: %d %s", status, text)
	}
}

func TestOpenAPIDescribesTheRoutes(t *testing.T) {
	t.Parallel()
	s := openSite(t, small(t, "isr9024"))
	_, text := s.ask("/openapi.json", "")
	var document struct {
		Paths      map[string]map[string]struct{ Summary string }
		Components struct {
			Schemas map[string]struct{ AdditionalProperties json.RawMessage }
		}
	}
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	for path, method := range map[string]string{"/v1/status": "get", "/v1/pull": "post", "/v1/events/stream": "get", "/metrics": "get"} {
		if document.Paths[path][method].Summary == "" {
			t.Errorf("%s %s is not described", method, path)
		}
	}
	if schemas := document.Components.Schemas; schemas["LabStatus"].AdditionalProperties != nil || string(schemas["Pull"].AdditionalProperties) != "false" {
		t.Error("an answer may gain fields, and a request may have no others")
	}
}

func TestMetricsTellTheTrueState(t *testing.T) {
	t.Parallel()
	lab := small(t, "isr9096")
	lab.Run("pull", "sw1/line3")
	lab.Run("wait")
	_, text := openSite(t, lab).ask("/metrics", "")
	harness.Contains(t, text,
		"isrsim_active_hosts 72\n",
		`isrsim_part_running{condition="empty",part="sw1/line3"} 0`,
		`isrsim_port_state{port="h49/1"} 1`,
		`isrsim_port_rate_bits_per_second{port="sw1/line4/1"} 1e+10`,
		`isrsim_port_counter_total{counter="LinkDowned",port="h49/1"} 1`,
		`isrsim_fan_rpm{sensor="sw1/sfu8/fan3"} `,
	)
}
