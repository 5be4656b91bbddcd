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
		AsTrainee(server.IsExercise.Load, server).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/v1/status", nil))
		if hidden := strings.Contains(answer.Body.String(), `"alarms":0`); hidden != inExercise {
			t.Errorf("in an exercise: %v; the status is %s", inExercise, answer.Body)
		}
	}
}
