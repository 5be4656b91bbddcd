package api

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/sim/input"
)

type LabStatus struct {
	Lab            string          `json:"lab"`
	Settled        bool            `json:"settled" doc:"No boot, link training or sweep is under way"`
	Hosts          int             `json:"hosts"`
	ActiveHosts    int             `json:"active_hosts" doc:"Hosts with a port in the Active state"`
	JoinedHosts    int             `json:"joined_hosts" doc:"Hosts with a port in its IPoIB broadcast group"`
	Web            string          `json:"web"`
	Clock          string          `json:"clock" doc:"real, manual or a factor such as 60x"`
	Time           time.Time       `json:"time" doc:"The lab's virtual date"`
	Started        time.Time       `json:"started" doc:"When the lab was started or resumed, by the wall clock. A rewind leaves it"`
	AmbientCelsius float64         `json:"ambient_celsius"`
	Rig            string          `json:"rig,omitempty" doc:"The device or address of the rig link"`
	Lost           []rig.Equipment `json:"lost,omitempty" doc:"A rig or serial devices that have gone, and are not back yet"`
	Exercise       bool            `json:"exercise" doc:"The lab is an exercise's"`
	Seat           string          `json:"seat,omitempty" doc:"Whose seat of a class it is"`
	Seed           uint64          `json:"seed"`
	PID            int             `json:"pid"`
	Chassis        []ChassisStatus `json:"chassis"`
}

// ChassisStatus is one switch of the lab.
type ChassisStatus struct {
	Name   string `json:"name"`
	Model  string `json:"model"`
	Alarms int    `json:"alarms"`
	Login  *Login `json:"login,omitempty" doc:"For a switch that has a CLI. In an exercise it tells the factory's settings, since a change may be the cause"`
	Access
}

// Login is what a switch's settings say about getting in.
type Login struct {
	User             string            `json:"user" doc:"admin or Administrator, or the first account if that is gone"`
	FactoryPassword  bool              `json:"factory_password" doc:"That account still has it"`
	FactoryPasswords map[string]string `json:"factory_passwords,omitempty" doc:"By account, for those that still have theirs"`
	Baud             int               `json:"baud" doc:"The serial port's own rate"`
	Telnet           bool              `json:"telnet" doc:"Telnet takes logins"`
	SNMP             bool              `json:"snmp" doc:"The agent answers"`
	Community        string            `json:"community,omitempty" doc:"public, while the switch has that community. No other is shown"`
	Communities      int               `json:"communities"`
}

func loginOf(c *chassis.Chassis, asFromFactory bool) *Login {
	if !c.Managed() {
		return nil
	}
	config := c.Config()
	if asFromFactory {
		config = c.FactoryConfig()
	}
	account, exists := config.Access.Account(c.Firmware().Operator)
	if !exists {
		account = config.Access.Accounts[0]
	}
	login := &Login{User: account.Name, FactoryPassword: account.HasFactoryPassword(), Telnet: config.Telnet, SNMP: config.SNMP.Enabled, Communities: len(config.SNMP.Communities)}
	login.Baud, login.FactoryPasswords = firmware.Of(c).CLI.Baud, map[string]string{}
	for _, account := range config.Access.Accounts {
		if account.HasFactoryPassword() {
			login.FactoryPasswords[account.Name] = c.Firmware().FactoryPassword(account.Name)
		}
	}
	if slices.Contains(config.SNMP.Communities, "public") {
		login.Community = "public"
	}
	return login
}

// Access is where a chassis's services listen. One that it does not have is left out.
type Access struct {
	SSH            string `json:"ssh,omitempty"`
	Telnet         string `json:"telnet,omitempty"`
	SNMP           string `json:"snmp,omitempty"`
	HTTPS          string `json:"https,omitempty"`
	Serial         string `json:"serial,omitempty"`
	SerialLine     string `json:"serial_line,omitempty" doc:"Baud and framing, such as 38400 8N1, unless serial is a pty"`
	SerialProtocol string `json:"serial_protocol,omitempty" doc:"tcp or rfc2217, if serial is an address to connect to"`
}

var Status = view("/v1/status", "Describe the lab", func(ctx context.Context, s *Server, _ None) (LabStatus, error) {
	return s.statusAfter(ctx, nil)
})

func (s *Server) status(asker input.Source) LabStatus {
	l := s.Lab
	status := LabStatus{
		Lab: l.Name, Settled: l.Clock.Settled(), Hosts: len(l.Hosts()), ActiveHosts: l.ActiveHosts(), JoinedHosts: l.JoinedHosts(), Web: s.Web,
		Exercise: s.IsExercise.Load(), Seat: s.Seat, Rig: s.Rig, Lost: s.Stand.Lost(), Started: s.Started, AmbientCelsius: l.Ambient(),
		Clock: s.Loop.Pace().String(), Time: l.Clock.Date(), Seed: l.Clock.Seed(), PID: os.Getpid(), Chassis: []ChassisStatus{},
	}
	// A changed setting may give an exercise's cause away, but its own goals have to see the truth.
	hidesLogins := status.Exercise && asker != input.Exercise
	for _, c := range l.AllChassis() {
		status.Chassis = append(status.Chassis, ChassisStatus{c.Name(), c.Model().Model, len(c.Alarms()), loginOf(c, hidesLogins), s.Access(c.Name())})
	}
	return status
}

// Down ends the lab. It answers first.
var Down = action("/v1/down", "Stop the lab", func(_ context.Context, s *Server, _ None) (Done, error) {
	s.Shutdown()
	return Done{"the lab is stopping"}, nil
})
