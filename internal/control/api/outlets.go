package api

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

type OutletsRequest struct {
	Target string `query:"target" maxLength:"256" doc:"A chassis, PSU or host, or a range; all if left out"`
}

var Outlets = view("/v1/outlets", "List the outlets", onModel(func(s *Server, in OutletsRequest) ([]lab.Outlet, error) {
	if in.Target == "" {
		return s.Lab.Outlets(), nil
	}
	targets, err := s.Lab.ResolveAll(in.Target, lab.OutletItems...)
	outlets := make([]lab.Outlet, len(targets))
	for index := 0; err == nil && index < len(targets); index++ {
		outlets[index], err = s.Lab.Outlet(targets[index].Name)
	}
	return outlets, err
}))

// outletRoutes speak as a simple PDU does: the body is 0 or 1, with no line end.
func outletRoutes(api huma.API, server *Server) {
	level := map[string]*huma.MediaType{"text/plain": {}}
	for method, summary := range map[string]string{http.MethodGet: "Read an outlet: 0 or 1", http.MethodPut: "Switch an outlet: the body is 0 or 1"} {
		operation := describe(method, "/v1/outlets/{name}", summary)
		operation.OperationID = strings.ToLower(method) + "-outlet"
		operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: level}}
		operation.Parameters = []*huma.Param{{Name: "name", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
		if method == http.MethodPut {
			operation.RequestBody = &huma.RequestBody{Required: true, Content: level}
		}
		api.OpenAPI().AddOperation(&operation)
		server.mux.HandleFunc(method+" /v1/outlets/{name...}", server.serveOutlet) // a PSU's name has a slash in it
	}
}

func (s *Server) serveOutlet(w http.ResponseWriter, r *http.Request) {
	outlet, err := loop.Get(s.Loop, func() (lab.Outlet, error) { return s.Lab.Outlet(r.PathValue("name")) })
	if err == nil && r.Method == http.MethodPut {
		outlet.On, err = s.switchOutlet(r, outlet)
	}
	if err != nil {
		Refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprint(w, oneIf(outlet.On))
}

func (s *Server) switchOutlet(r *http.Request, outlet lab.Outlet) (bool, error) {
	const maxBody = 64
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	if err != nil {
		return false, err
	}
	action, known := map[string]lab.PowerAction{"0": lab.PowerOff, "1": lab.PowerOn}[strings.TrimSpace(string(body))]
	if !known {
		return false, Invalid(fmt.Errorf("the body must be 0 or 1, not %.20q", body))
	}
	on := action == lab.PowerOn
	if on != outlet.On {
		_, err = s.Do(r.Context(), lab.Power{Action: action, Target: outlet.Name})
	}
	return on, err
}
