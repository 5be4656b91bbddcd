package subcommand

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/control/api"
)

func TestASlowAnswerShowsOnATerminal(t *testing.T) {
	for _, line := range []string{"snapshot a", "save -", "reach", "history --save -"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			screen, terminal, err := pty.Open()
			if err != nil {
				t.Fatal(err)
			}
			defer screen.Close()
			defer terminal.Close()
			dir := labdir.Dir(t.TempDir())
			unlock, err := dir.Lock()
			if err != nil {
				t.Fatal(err)
			}
			defer unlock()
			listener, err := labsocket.Listen(dir, api.SocketName)
			if err != nil {
				t.Fatal(err)
			}
			// This lab answers only once the terminal has shown something, or has been closed.
			shown := make(chan string, 1)
			slow := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				said, _ := bufio.NewReader(screen).ReadString(',')
				shown <- said
				fmt.Fprint(w, "{}")
			})}}
			slow.Start()
			defer slow.Close()
			defer time.AfterFunc(time.Minute, func() { terminal.Close() }).Stop()
			status := Run(t.Context(), Invocation{Out: io.Discard, Err: terminal, Dir: string(dir)}, strings.Fields(line))
			if status != ExitDone {
				t.Fatalf("the exit status is %d", status)
			}
			if said := <-shown; said != "\rwaiting for the lab," {
				t.Errorf("the terminal shows %q", said)
			}
		})
	}
}
