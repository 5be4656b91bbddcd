// Package onboard tests the Onboard Administrator's SNMP, XML and SOAP in one process with the model.
package onboard

import (
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/access/snmp"
	"github.com/isrsim/isrsim/internal/access/syslog"
	"github.com/isrsim/isrsim/internal/base/outbox"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const patience = time.Minute

// enclosure is a c7000-ddr with its services.
type enclosure struct {
	t       testing.TB
	room    labtest.Room
	chassis *chassis.Chassis
	world   *loop.Loop
	cli     *cli.Switch
	pages   http.Handler
	agent   *snmp.Agent
	snmp    *gosnmp.GoSNMP
	// key is that of the Administrator's session.
	key string
}

func (e *enclosure) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *enclosure) listen() (net.PacketConn, netip.AddrPort) {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	e.must(err)
	e.t.Cleanup(func() { socket.Close() })
	return socket, netip.MustParseAddrPort(socket.LocalAddr().String())
}

func start(t testing.TB) *enclosure {
	return startIn(t, labtest.Preset(t, "c7000-ddr", lab.Options{WithoutSM: true}))
}

func startIn(t testing.TB, room labtest.Room) *enclosure {
	e := &enclosure{t: t, room: room}
	e.chassis, e.world = e.room.AllChassis()[0], loop.Start(e.room.Clock, loop.Manual)
	t.Cleanup(e.world.Stop)
	entry, out := firmware.Of(e.chassis), outbox.New()
	t.Cleanup(out.Close)
	var err error
	e.cli, err = cli.Attach(e.world, e.chassis, entry.CLI)
	e.must(err)
	socket, address := e.listen()
	e.must(e.world.Do(func() {
		e.agent = snmp.Attach(e.world, e.chassis, out, entry.MIB)
		go e.agent.Serve(socket)
		syslog.Forward(e.chassis, out, entry.Syslog)
		e.pages = entry.Web(e.world, e.chassis, e.cli)
	}))
	e.snmp = &gosnmp.GoSNMP{Target: "127.0.0.1", Port: address.Port(), Community: "public", Version: gosnmp.Version2c, Timeout: patience}
	e.must(e.snmp.Connect())
	t.Cleanup(func() { e.snmp.Conn.Close() })
	e.key = e.logIn("Administrator", "password")
	return e
}

// do carries out lines of the lab's console, and lets the lab settle after each.
func (e *enclosure) do(lines ...string) {
	e.t.Helper()
	for _, line := range lines {
		if command, typed := strings.CutPrefix(line, "cli "); typed {
			e.typeLine(command)
		} else {
			action, err := subcommand.ParseAction(strings.Fields(line))
			e.must(err)
			_, err = loop.Get(e.world, func() (lab.Result, error) { return e.room.Do(input.Test, action) })
			e.must(err)
		}
		e.settle()
	}
}

func (e *enclosure) settle() { e.must(e.world.Settle(e.t.Context(), time.Hour)) }

func (e *enclosure) typeLine(line string) string {
	e.t.Helper()
	var out strings.Builder
	if err := e.cli.Run(e.t.Context(), "Administrator", "test", []string{line}, &out); err != nil {
		e.t.Fatalf("%s: %v", line, err)
	}
	return out.String()
}

func (e *enclosure) configure(change func(*chassis.Config)) {
	e.t.Helper()
	_, err := loop.Get(e.world, func() (struct{}, error) {
		return struct{}{}, e.chassis.Configure(func(config *chassis.Config) error { change(config); return nil })
	})
	e.must(err)
}

// node is an element of a reply.
type node struct {
	XMLName  xml.Name
	Text     string `xml:",chardata"`
	Children []node `xml:",any"`
}

// all returns the elements at the end of a path such as BAY/CONNECTION, which may begin at any depth.
func (n node) all(path string) (found []node) {
	first, rest, deeper := strings.Cut(path, "/")
	for _, child := range n.Children {
		switch {
		case child.XMLName.Local != first:
			found = append(found, child.all(path)...)
		case deeper:
			found = append(found, child.all(rest)...)
		default:
			found = append(found, child)
		}
	}
	return found
}

// text returns that of the first such element.
func (n node) text(path string) string {
	for _, found := range n.all(path) {
		return found.Text
	}
	return ""
}

func (e *enclosure) fetch(method, target string, body io.Reader) (reply node, status int) {
	e.t.Helper()
	recorder := httptest.NewRecorder()
	e.pages.ServeHTTP(recorder, httptest.NewRequestWithContext(e.t.Context(), method, target, body))
	e.must(xml.Unmarshal(recorder.Body.Bytes(), &reply))
	return reply, recorder.Code
}

// envelope takes the names and values of parameters in turn.
func envelope(key, operation string, parameters ...string) string {
	var inner strings.Builder
	for n := 0; n < len(parameters); n += 2 {
		fmt.Fprintf(&inner, "<hpoa:%s>%s</hpoa:%[1]s>", parameters[n], parameters[n+1])
	}
	return fmt.Sprintf(`<?xml version="1.0"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:hpoa="hpoa.xsd">
		<s:Header><Security><hpoa:HpOaSessionKeyToken><hpoa:oaSessionKey>%s</hpoa:oaSessionKey></hpoa:HpOaSessionKeyToken></Security></s:Header>
		<s:Body><hpoa:%s>%s</hpoa:%[2]s></s:Body></s:Envelope>`, key, operation, &inner)
}

// try makes a call, which may be refused.
func (e *enclosure) try(key, operation string, parameters ...string) node {
	e.t.Helper()
	reply, status := e.fetch(http.MethodPost, "/hpoa", strings.NewReader(envelope(key, operation, parameters...)))
	if refused := reply.all("Fault") != nil; refused != (status != http.StatusOK) {
		e.t.Errorf("%s has the status %d with %+v", operation, status, reply)
	}
	return reply
}

// call makes one as the Administrator, who logs in again when told to, as clients do.
func (e *enclosure) call(operation string, parameters ...string) node {
	e.t.Helper()
	reply := e.try(e.key, operation, parameters...)
	if isLoggedOut(reply) {
		e.key = e.logIn("Administrator", "password")
		reply = e.try(e.key, operation, parameters...)
	}
	if reason := reply.text("Reason/Text"); reason != "" {
		e.t.Fatalf("%s: %s", operation, reason)
	}
	return reply
}

func isLoggedOut(reply node) bool { return reply.text("Subcode/Value") == "wsse:FailedAuthentication" }

func (e *enclosure) logIn(user, password string) string {
	return e.try("", "userLogIn", "username", user, "password", password).text("oaSessionKey")
}

// events returns the names of those that are queued.
func (e *enclosure) events(pid string) (names []string) {
	e.t.Helper()
	for _, event := range e.call("getAllEventsEx", "pid", pid).all("eventInfo/event") {
		names = append(names, strings.TrimPrefix(event.Text, "EVENT_"))
	}
	return names
}

const rack = ".1.3.6.1.4.1.232.22."

func (e *enclosure) get(column string, row int) int64 {
	e.t.Helper()
	reply, err := e.snmp.Get([]string{fmt.Sprint(rack, column, ".", row)})
	e.must(err)
	return gosnmp.ToBigInt(reply.Variables[0].Value).Int64()
}

// receiveTraps returns a function that gives the traps since its last call. It marks their end with one
// straight from the agent, since `test snmp` would also bring out a trap that had been forgotten.
func (e *enclosure) receiveTraps() func() []*gosnmp.SnmpPacket {
	socket, address := e.listen()
	e.configure(func(config *chassis.Config) {
		config.SNMP.Traps = []chassis.TrapReceiver{{Address: address, Version: "v1", Principal: "public"}}
	})
	return func() (traps []*gosnmp.SnmpPacket) {
		e.t.Helper()
		e.must(e.world.Do(func() { e.agent.Notify(snmp.OID{1, 3, 6, 1, 4, 1, 32473, 0, 1}, func() []snmp.Binding { return nil }) }))
		for {
			buffer := make([]byte, 2048)
			e.must(socket.SetReadDeadline(time.Now().Add(patience)))
			size, _, err := socket.ReadFrom(buffer)
			e.must(err)
			trap, err := new(gosnmp.GoSNMP).UnmarshalTrap(buffer[:size], false)
			e.must(err)
			if trap.SpecificTrap == 1 {
				return traps
			}
			traps = append(traps, trap)
		}
	}
}
