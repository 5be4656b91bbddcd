package class

import (
	"context"
	"embed"
	"io/fs"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

//go:embed page
var page embed.FS

const (
	contentPolicy = "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
	consolePath   = "/v1/console"
)

// frontDoor serves everybody on the class's one address. Tokens are never cookies, so another site's page has none to send.
func (c *Class) frontDoor(desk http.Handler) http.Handler {
	files, _ := fs.Sub(page, "page")
	static := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "no-referrer") // the address holds the token
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.FileServerFS(files).ServeHTTP(w, r)
	}
	instructor := http.NewServeMux()
	instructor.HandleFunc("GET /{$}", static)
	instructor.Handle("/class/", desk)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /class.js", static)
	mux.HandleFunc("GET /class.css", static)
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

// maxMessage is far more than a console sends or takes at once.
const maxMessage = 1 << 20

// relayConsole copies what a trainee's console shows, for the instructor to watch. Passwords are not echoed, and so are not in it.
func (s *seat) relayConsole(w http.ResponseWriter, r *http.Request) {
	address := "http://seat" + consolePath + "?" + r.URL.RawQuery
	far, _, err := websocket.Dial(r.Context(), address, &websocket.DialOptions{HTTPClient: &http.Client{Transport: s.transport}}) //nolint:bodyclose // Dial closes it
	if err != nil {
		s.forward(w, r, consolePath, lab.Trainee) // for the lab's own words
		return
	}
	defer func() { _ = far.CloseNow() }()
	near, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	s.screen.add([]byte("\r\n")) // the last console may have been another switch's, and have ended at a prompt
	go relayMessages(r.Context(), far, near, func([]byte) {})
	relayMessages(r.Context(), near, far, s.screen.add)
}

func relayMessages(ctx context.Context, to, from *websocket.Conn, see func([]byte)) {
	from.SetReadLimit(maxMessage)
	for {
		kind, message, err := from.Read(ctx)
		if err == nil {
			see(message)
			err = to.Write(ctx, kind, message)
		}
		if err != nil {
			_ = to.Close(websocket.StatusNormalClosure, "")
			return
		}
	}
}

// screen has the last output of a seat's consoles.
type screen struct {
	mu     sync.Mutex
	output []byte
}

const screenBytes = 32 << 10

func (s *screen) add(output []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output = append(s.output, output...)
	s.output = s.output[max(len(s.output)-screenBytes, 0):]
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.ToValidUTF8(string(s.output), "")
}
