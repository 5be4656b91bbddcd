package class

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/isrsim/isrsim/internal/lab"
)

const consolePath = "/v1/console"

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
