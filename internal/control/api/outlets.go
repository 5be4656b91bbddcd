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

// OutletsRequest picks outlets.
type OutletsRequest struct {
	Target string `query:"target" maxLength:"256" doc:"A chassis, PSU or host, or a range; all if left out"`
}

// Outlets says which outlets are on.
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

// An outlet's own route speaks as a simple PDU does: the body is 0 or 1, with no line end.
var (
	_ = outletRoute(http.MethodGet, "Read an outlet: 0 or 1", readOutlet)
	_ = outletRoute(http.MethodPut, "Switch an outlet: the body is 0 or 1", switchOutlet)
)

func outletRoute(method, summary string, handle func(*Server, *http.Request, lab.Outlet) (on bool, err error)) string {
	const path = "/v1/outlets/{name}"
	routes = append(routes, func(api huma.API, server *Server) {
		level := map[string]*huma.MediaType{"text/plain": {}}
		operation := describe(method, path, summary)
		operation.OperationID = strings.ToLower(method) + "-outlet"
		operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: level}}
		operation.Parameters = []*huma.Param{{Name: "name", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
		if method == http.MethodPut {
			operation.RequestBody = &huma.RequestBody{Required: true, Content: level}
		}
		api.OpenAPI().AddOperation(&operation)
		// A PSU's name has a slash in it.
		server.mux.HandleFunc(method+" /v1/outlets/{name...}", func(w http.ResponseWriter, r *http.Request) {
			outlet, err := loop.Get(server.Loop, func() (lab.Outlet, error) { return server.Lab.Outlet(r.PathValue("name")) })
			if err == nil {
				outlet.On, err = handle(server, r, outlet)
			}
			if err != nil {
				Refuse(w, err)
				return
			}
			w.Header().Set("Content-Type", "text/plain")
			fmt.Fprint(w, map[bool]string{false: "0", true: "1"}[outlet.On])
		})
	})
	return path
}

func readOutlet(_ *Server, _ *http.Request, outlet lab.Outlet) (bool, error) { return outlet.On, nil }

func switchOutlet(s *Server, r *http.Request, outlet lab.Outlet) (bool, error) {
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
