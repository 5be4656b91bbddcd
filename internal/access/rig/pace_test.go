package rig

import (
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

func TestPacedOutputIsSmallCurrentAndBehindAnswers(t *testing.T) {
	q, now := outgoing{burst: 8, pause: time.Second}, time.Unix(0, 0)
	q.tell([]output{{"led", "a", "on"}, {"led", "b", "on"}, {"led", "c", "on"}})
	sent := string(q.take(now))
	q.say("ok")
	q.tell([]output{{"led", "b", "off"}})
	for !q.isEmpty() {
		if early := q.take(now.Add(time.Second - 1)); early != nil {
			t.Fatalf("%q left early", early)
		}
		now = now.Add(time.Second)
		sent += "|" + string(q.take(now))
	}
	if want := "led a on|\nok\nled |b off\nle|d c on\n"; sent != want {
		t.Errorf("sent %q", sent)
	}
}

func TestAValueOutOfRangeIsNoSilence(t *testing.T) {
	room := labtest.Preset(t, "isr9024d", lab.Options{WithoutSM: true})
	s := &session{Link: Open(t.Context(), room.Lab, nil)}
	s.sensors.startExpiry = func() {}
	fails := func(want string) {
		t.Helper()
		s.sensors.expire(time.Hour)
		if alarms := room.AllChassis()[0].Alarms(); len(alarms) != 1 || alarms[0].Text != "temperature sensor has failed: "+want {
			t.Errorf("alarms: %v", alarms)
		}
	}
	s.execute("sensor sw1/temp 40")
	s.execute("sensor sw1/temp 850")
	sensor, longAgo := s.sensors.all[0], time.Now().Add(-2*time.Hour)
	sensor.fedAt = longAgo
	fails("its source reports a value out of range")
	sensor.rejectedAt = longAgo
	fails("its source has stopped reporting")
}
