// Package https serves a firmware's pages over TLS, with a certificate that the lab signs itself.
package https

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	MaxBodyBytes   = 64 << 10
	maxHeaderBytes = 16 << 10
	// readTimeout is how long a client has for the handshake, and then for its request.
	readTimeout = 30 * time.Second
)

// Serve answers one request on each connection, until the listener is closed.
func Serve(listener net.Listener, certificate Certificate, pages http.Handler) {
	server := &http.Server{
		Handler:        http.MaxBytesHandler(pages, MaxBodyBytes),
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    readTimeout,
		// Every port scan fails a handshake, which is no news for the lab's owner.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	// OpenHPI takes the end of the connection for the end of the reply.
	server.SetKeepAlivesEnabled(false)
	config := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() }}
	_ = server.Serve(tls.NewListener(listener, config)) // the error is that of the closed listener
}

// Reply sends the header and the body in separate TLS records, and the body without chunks.
// OpenHPI does not parse HTTP: it discards the first record, and gives the rest to its XML parser.
func Reply(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// A client that has gone needs no more.
	_ = http.NewResponseController(w).Flush()
	_, _ = w.Write(body)
}
