package class

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/csv"
	"encoding/pem"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

const ownExercise = `format: 1
name: loose
title: A loose cable
level: beginner
lab: isr9024d-m
setup:
  - do: unplug h2/1
ticket: A host is gone.
hints: [Look at h2.]
solution:
  - do: plug h2/1
debrief: It was out.
`

func TestAClassLosesNothingWhenItIsKilled(t *testing.T) {
	t.Parallel()
	roster := write(t, "roster.csv", "\ufeffName;Team\r\nAda;red\r\n=1+1;red\r\n")
	r := startClass(t, 23100, roster, "--lab", "isr9024d-m", "--exercises", filepath.Dir(write(t, "mine.yaml", ownExercise)))
	ada, formula := r.Seats[0], r.Seats[1]
	assigned := harness.JSON[[]class.Assigned](r.Lab, "class", "assign", "loose")
	if len(assigned) != 2 || assigned[0].Seed == assigned[1].Seed {
		t.Fatalf("%+v", assigned)
	}
	do[api.Done](t, formula, "POST /v1/plug", `{"target": "h2/1"}`)
	if grade := do[scenario.Grade](t, formula, "POST /v1/scenario/check", ""); !grade.Earned {
		t.Errorf("%+v", grade)
	}
	do[scenario.Ticket](t, ada, "POST /v1/scenario/hint", "")
	do[api.Done](t, ada, "POST /v1/unplug", `{"target": "h3/1"}`)
	whereItWas := func() {
		t.Helper()
		ticket, port := do[scenario.Ticket](t, ada, "GET /v1/scenario", ""), do[api.PortView](t, r.asInstructor(ada), "GET /v1/port?target=h3/1", "")
		if ticket.Seed != assigned[0].Seed || len(ticket.Hints) != 1 || port.Plugged {
			t.Errorf("%+v, %+v", ticket, port)
		}
		harness.Contains(t, overSSH(t, ada, "version show"), "version")
	}

	seat := do[api.LabStatus](t, ada, "GET /v1/status", "").PID
	kill(t, seat)
	harness.Eventually(t, "the seat's process is gone", func() bool { return syscall.Kill(seat, 0) != nil })
	whereItWas()

	kill(t, labdir.Dir(r.Dir).Process())
	if err := labdir.Dir(r.Dir).AwaitFree(harness.Patience); err != nil {
		t.Fatal(err)
	}
	if again := harness.JSON[class.Roster](r.Lab, "class", "start", "--detach"); !reflect.DeepEqual(again, r.Roster) {
		t.Errorf("the links were %+v, and are %+v", r.Roster, again)
	}
	whereItWas()

	r.Run("class", "stop")
	rows, err := csv.NewReader(strings.NewReader(r.Run("class", "results", "--csv"))).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatalf("%q, %v", rows, err)
	}
	for index, want := range []string{"seat solved score hints_used", "Ada false 0 1", "'=1+1 true 100 0"} {
		if got := rows[index][0] + " " + strings.Join(rows[index][3:6], " "); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}

	later := harness.JSON[class.Roster](r.Lab, "class", "start", "--detach", write(t, "later.txt", "Cy\nada\n"))
	if len(later.Seats) != 2 || later.Seats[0] != ada || later.Seats[1].Name != "Cy" || len(harness.JSON[[]class.Result](r.Lab, "class", "results")) != 2 {
		t.Errorf("with another roster: %+v", later)
	}
	if status, _ := ask(t, formula.API, formula.Token, "GET /v1/status", ""); status != http.StatusUnauthorized {
		t.Errorf("a seat that has left answers %d", status)
	}

	files, _ := filepath.Glob(filepath.Join(r.Dir, "seats", "*", "results.json"))
	if err := os.WriteFile(files[1], []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, exported := ask(t, strings.Split(r.Instructor, "/?")[0], r.instructorToken(), "GET /class/results.csv", "")
	harness.Contains(t, exported, "\nAda,loose,", "\n'=1+1,", "the results cannot be read")
}

func kill(t *testing.T, process int) {
	t.Helper()
	if process <= 1 {
		t.Fatalf("process %d", process)
	}
	if err := syscall.Kill(process, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
}

func TestAClassServesTLS(t *testing.T) {
	t.Parallel()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, _ := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	r := startClass(t, 23200, "--seats", "1", "--lab", "isr9024d-m", "--exercises", filepath.Dir(write(t, "mine.yaml", ownExercise)), "--tls-cert", write(t, "cert.pem", string(certificate)),
		"--tls-key", write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}}}
	for _, link := range []string{r.Instructor, r.Seats[0].Web} {
		answer, err := client.Get(link)
		if err != nil {
			t.Fatal(err)
		}
		answer.Body.Close()
		if answer.StatusCode != http.StatusOK || answer.TLS == nil {
			t.Errorf("%s: %s", link, answer.Status)
		}
	}
	seat := r.Seats[0]
	for _, step := range []struct{ base, token, route, body, want string }{
		{r.site(), seat.Token, "GET /class/seats", "", "not the one for this address"},
		{r.site(), r.instructorToken(), "POST /class/assign", `{"exercise": "loose", "seed": 5}`, `"seed":5}`},
		{seat.API, seat.Token, "POST /v1/plug", `{"target": "h2/1"}`, "h2/1"},
		{seat.API, seat.Token, "POST /v1/scenario/check", "", `"earned":true`},
		{r.site(), r.instructorToken(), "GET /class/results.csv", "", "seat1,loose,5,true,100"},
	} {
		_, answer := askWith(t, client, step.base, step.token, step.route, step.body)
		harness.Contains(t, answer, step.want)
	}
	socket, _, err := websocket.Dial(t.Context(), seat.API+"/v1/console?token="+seat.Token, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	console := websocket.NetConn(t.Context(), socket, websocket.MessageBinary)
	defer console.Close()
	_ = console.SetDeadline(time.Now().Add(harness.Patience))
	if prompt, err := bufio.NewReader(console).ReadString(':'); err != nil {
		t.Errorf("the console shows %q: %v", prompt, err)
	}
	harness.Contains(t, overSSH(t, seat, "version show"), "version")
	if status, _ := ask(t, strings.Replace(seat.API, "https", "http", 1), seat.Token, "GET /v1/status", ""); status != http.StatusBadRequest {
		t.Errorf("without TLS the seat answers %d", status)
	}
}
