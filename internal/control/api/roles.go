package api

import (
	"context"
	"net/http"
	"path"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/lab"
)

// roles says who may use each route but those of hands-on verbs, which say so themselves.
// A trainee gets what someone in the room could see and do.
var roles = map[lab.Role][]string{
	lab.Trainee: {
		"GET /", "GET " + AssetsPath + "{file}",
		"GET /v1/status", "GET /v1/chassis", "GET /v1/port", "GET /v1/leds", "GET /v1/sensors", "GET /v1/names", "GET /v1/i2c", "GET /v1/reach",
		"GET /v1/events", "GET /v1/events/stream",
		"GET /v1/outlets", "GET /v1/i2c/map", "POST /v1/i2c/transfer",
		"POST /v1/wait", "POST /v1/advance", "POST /v1/clock",
		"POST /v1/cli", "GET /v1/console",
		"GET /v1/traffic", "POST /v1/traffic", "POST /v1/traffic/stop",
		"GET /v1/history", "GET /v1/history/reach", "POST /v1/snapshot", "POST /v1/rewind", "POST /v1/undo", "GET /v1/replay",
		"GET /v1/scenario", "GET /v1/scenario/list", "GET /v1/scenario/results",
		"POST /v1/scenario/start", "POST /v1/scenario/drill", "POST /v1/scenario/leave", "POST /v1/scenario/hint", "POST /v1/scenario/check",
		"GET /panel/faces", "GET /panel/trends", "GET /panel/map", "GET /panel/tools", "POST /panel/tools",
		"GET /panel/bays", "GET /panel/find", "GET /panel/events", "GET /panel/port", "GET /panel/live",
	},
	lab.Owner: {
		"POST /v1/down", "POST /v1/history/program",
		"GET /v1/outlets/{name}", "PUT /v1/outlets/{name}",
		"GET /v1/faults", "POST /v1/faults", "POST /v1/faults/clear", "GET /v1/faults/kinds",
		"GET /v1/save", "GET /v1/export", "GET /metrics", "GET /v1/history/script", "GET /v1/history/recording", "POST /v1/history/dismiss",
		"POST /v1/files/put", "POST /v1/i2c/update",
		"GET /v1/capture", "POST /v1/capture/stop", "GET /v1/mads", "POST /v1/mads/cues",

		"POST /v1/scenario/solve", "POST /v1/scenario/fault", "GET /v1/scenario/faults", "POST /v1/scenario/faults/clear", "GET /v1/scenario/progress",
	},
}

// RoleOf returns who may use a route, given by its pattern. One whose role is not stated is the owner's.
func RoleOf(method, pattern string) (_ lab.Role, stated bool) {
	for role, routes := range roles {
		if slices.Contains(routes, method+" "+pattern) {
			return role, true
		}
	}
	for _, verb := range lab.Verbs() {
		if operation := HandsOn(verb); verb.HandsOn && verb.Role != "" && operation.method == method && operation.path == pattern {
			return verb.Role, true
		}
	}
	return lab.Owner, false
}

// IsAsset reports whether a path is that of one of the panel's scripts and styles.
func IsAsset(requested string) bool { return path.Dir(path.Clean(requested))+"/" == AssetsPath }

type traineeKey struct{}

// AsTrainee lets through only what a trainee may ask for.
func AsTrainee(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pattern := r.URL.Path
		if IsAsset(pattern) {
			pattern = AssetsPath + "{file}"
		}
		if role, _ := RoleOf(r.Method, pattern); role != lab.Trainee {
			Refuse(w, huma.Error403Forbidden("this is for the instructor; a trainee's link does not allow it"))
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), traineeKey{}, true)))
	})
}

// IsTrainee reports whether a request has come through AsTrainee.
func IsTrainee(ctx context.Context) bool { return ctx.Value(traineeKey{}) != nil }
