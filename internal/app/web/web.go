// Package web is the front panel in the browser: a page that needs no build
// step, and the routes under /panel/ through which it looks at the lab. During
// an exercise those tell only what someone in the room could see. All that the
// page does to the lab goes through the control API.
package web

import (
	"context"
	"embed"
	"io/fs"
	"net/http"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

//go:embed index.html assets
var files embed.FS

// contentPolicy lets the page load and reach nothing but the lab.
const contentPolicy = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"

// Panel is the handler of one lab's page.
type Panel struct {
	*api.Server
	mux *http.ServeMux
	dir labdir.Dir
	// trends belongs to the model's goroutine.
	trends   map[*chassis.Chassis]*trend
	toolRuns chan struct{}
}

// Routes returns the panel's own routes. They describe, and must not be called.
func Routes() []api.Route { return new(Panel).routes() }

func (p *Panel) routes() []api.Route {
	return []api.Route{
		ofChassis(p, "/panel/faces", "Draw a chassis", p.faces),
		ofChassis(p, "/panel/trends", "Chart a chassis's last hour", p.lastHour),
		ofChassis(p, "/panel/bays", "List an enclosure's bays with their switch ports", p.bays),
		look(p, "/panel/map", "Map the fabric", p.fabricMap),
		look(p, "/panel/find", "Find something by name", p.find),
		look(p, "/panel/events", "Filter the events", p.events),
		api.Get[api.PortRequest, seenPort]("/panel/port", forPanel+"Look at a port").ServedBy(p.port),
		api.Get[api.None, []toolHelp]("/panel/tools", forPanel+"List the host tools").ServedBy(listTools),
		api.Post[toolRequest, toolResult]("/panel/tools", forPanel+"Run a host tool").ServedBy(p.runTool),
		api.Raw(http.MethodGet, "/panel/live", forPanel+"Follow a chassis's LEDs over a WebSocket", "application/json", p.live, "chassis"),
	}
}

// forPanel begins the summary of each of those.
const forPanel = "For the front panel only, and may change: "

// Handler serves the panel in front of the control API. It is called before the lab boots, from when the charts begin.
func Handler(server *api.Server, dir labdir.Dir) *Panel {
	p := &Panel{Server: server, mux: http.NewServeMux(), dir: dir, trends: map[*chassis.Chassis]*trend{}, toolRuns: make(chan struct{}, maxToolRuns)}
	_ = p.Loop.Do(p.keepTrends) // a lab that has stopped needs none
	p.mux.Handle("/", server)
	p.mux.HandleFunc("GET /{$}", Assets())
	p.mux.HandleFunc("GET "+api.AssetsPath+"{file}", Assets())
	server.More = append(server.More, p.routes()...)
	return p
}

func (p *Panel) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.mux.ServeHTTP(w, r) }

// Assets serves the page and its scripts.
func Assets() http.HandlerFunc { return Static(files) }

// Static serves the files of a page whose address holds a token.
func Static(files fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.FileServerFS(files).ServeHTTP(w, r)
	}
}

// look answers with what see finds on the model's goroutine. concealed says that an exercise leaves only what shows in the room.
func look[In, Out any](p *Panel, path, summary string, see func(in In, concealed bool) (Out, error)) api.Route {
	return api.Get[In, Out](path, forPanel+summary).ServedBy(func(ctx context.Context, in In) (Out, error) {
		return loop.Get(p.Loop, func() (Out, error) { return see(in, p.Conceals(ctx)) })
	})
}

// ofChassis looks at the chassis that the request names.
func ofChassis[Out any](p *Panel, path, summary string, see func(c *chassis.Chassis, concealed bool) Out) api.Route {
	return look(p, path, summary, func(in api.ChassisRequest, concealed bool) (found Out, err error) {
		c, err := p.Lab.Chassis(in.Chassis)
		if err != nil {
			return found, err
		}
		return see(c, concealed), nil
	})
}
