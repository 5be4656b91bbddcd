package class

import (
	"embed"
	"io/fs"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/app/web"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

//go:embed page
var page embed.FS

// frontDoor serves everybody on the class's one address. Tokens are never cookies, so another site's page has none to send.
func (c *Class) frontDoor(desk http.Handler) http.Handler {
	files, _ := fs.Sub(page, "page")
	static := web.Static(files)
	instructor := http.NewServeMux()
	instructor.HandleFunc("GET /{$}", static)
	instructor.Handle("/class/", desk)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /class.js", static)
	mux.HandleFunc("GET /class.css", static)
	mux.Handle("GET /web"+api.AssetsPath, http.StripPrefix("/web", web.Assets())) // where the source has them, for class.js to import
	mux.HandleFunc("/seats/{number}/", c.enterSeat)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if !api.HasToken(r, c.plan.Token) {
			refuseToken(w, r)
			return
		}
		instructor.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
			api.Refuse(w, huma.Error403Forbidden("requests from other sites' pages are refused"))
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func refuseToken(w http.ResponseWriter, r *http.Request) {
	const reason = "the token is missing, or is not the one for this address; your instructor has your link"
	w.Header().Set("WWW-Authenticate", "Bearer")
	if strings.HasPrefix(r.Header.Get("Accept"), "text/html") { // somebody has opened the link in a browser
		http.Error(w, "This link does not open: "+reason+".", http.StatusUnauthorized)
		return
	}
	api.Refuse(w, huma.Error401Unauthorized(reason))
}

func (c *Class) enterSeat(w http.ResponseWriter, r *http.Request) {
	index := slices.IndexFunc(c.seats, func(s *seat) bool { return strconv.Itoa(s.Number) == r.PathValue("number") })
	if index < 0 {
		refuseToken(w, r)
		return
	}
	s := c.seats[index]
	path := strings.TrimPrefix(r.URL.Path, s.path())
	switch {
	case api.HasToken(r, c.plan.Token):
		s.forward(w, r, path, lab.Owner)
	// The panel's scripts hold nothing of the lab, and a browser asks for them without a token.
	case r.Method == http.MethodGet && api.IsAsset(path):
		s.forward(w, r, path, lab.Trainee)
	case !api.HasToken(r, s.Token):
		refuseToken(w, r)
	default:
		s.admitTrainee(w, r, path)
	}
}

func (s *seat) admitTrainee(w http.ResponseWriter, r *http.Request, path string) {
	select {
	case s.requests <- struct{}{}:
		defer func() { <-s.requests }()
	default:
		api.Refuse(w, huma.Error429TooManyRequests("this seat has "+strconv.Itoa(maxRequests)+" requests open already; close a tab, or wait for one to end"))
		return
	}
	if path == consolePath && r.Header.Get("Upgrade") != "" {
		s.relayConsole(w, r)
		return
	}
	s.forward(w, r, path, lab.Trainee)
}

func (s *seat) forward(w http.ResponseWriter, r *http.Request, path string, role lab.Role) {
	proxy := httputil.ReverseProxy{
		Transport: s.transport,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = &url.URL{Scheme: "http", Host: "seat", Path: path, RawQuery: p.In.URL.RawQuery}
			p.Out.Header.Set(roleHeader, string(role))
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			api.Refuse(w, huma.Error503ServiceUnavailable("this seat's lab has stopped, and is being started again"))
		},
	}
	proxy.ServeHTTP(w, r)
}
