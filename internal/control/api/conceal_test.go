package api

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/sim/input"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

func TestNoRouteHasTwoRoles(t *testing.T) {
	for _, route := range roles[lab.Trainee] {
		if slices.Contains(roles[lab.Owner], route) {
			t.Errorf("%s is both the trainee's and the owner's", route)
		}
	}
}

func TestAnExerciseHidesTheCountOfAlarmsFromATrainee(t *testing.T) {
	room := labtest.Preset(t, "isr9096", lab.Options{WithoutSM: true})
	room.Must(room.Unplug("sw1/psu1"))
	room.Clock.RunFor(time.Minute)
	world := loop.Start(room.Clock, loop.Manual)
	defer world.Stop()
	server := &Server{Lab: room.Lab, Loop: world, Access: func(string) Access { return Access{} }}
	for _, inExercise := range []bool{false, true} {
		server.IsExercise.Store(inExercise)
		answer := httptest.NewRecorder()
		AsTrainee(server).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/v1/status", nil))
		if hidden := strings.Contains(answer.Body.String(), `"alarms":0`); hidden != inExercise {
			t.Errorf("in an exercise: %v; the status is %s", inExercise, answer.Body)
		}
	}
}

func TestThePanelAndATraineeAreToldTheSameOfAnExercise(t *testing.T) {
	room := labtest.Preset(t, "c7000-qdr", lab.Options{WithoutSM: true})
	room.Must(room.Unplug("sw1/psu1"))
	world := loop.Start(room.Clock, loop.Manual)
	defer world.Stop()
	server := &Server{Lab: room.Lab, Loop: world, Access: func(string) Access { return Access{} }}
	server.IsExercise.Store(true)
	ask := func(handler http.Handler, source input.Source, path string) string {
		answer, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
		request.Header.Set(sourceHeader, string(source))
		handler.ServeHTTP(answer, request)
		return answer.Body.String()
	}
	for path, cause := range map[string]string{"/v1/chassis": `"condition":"running"`, "/v1/status": "c7000-qdr\",\"settled", "/v1/sensors": "RPM", "/v1/events": "unplugged"} {
		owner, panel, trainee := ask(server, input.Command, path), ask(server, input.Panel, path), ask(AsTrainee(server), input.Command, path)
		if !strings.Contains(owner, cause) || strings.Contains(panel, cause) || panel != trainee {
			t.Errorf("%s: want %s for the owner alone\nowner: %.300s\npanel: %.300s\ntrainee: %.300s", path, cause, owner, panel, trainee)
		}
	}
	if seen := ask(server, input.Panel, "/v1/chassis"); !strings.Contains(seen, `"host":"h2"`) || strings.Contains(seen, `"state":"Down"`) {
		t.Errorf("want each bay's host, and no port's state: %.2000s", seen)
	}
}
