package api

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// AssetsPath is the one place that needs no token: the panel's scripts and styles, which hold nothing of the lab.
const AssetsPath = "/assets/"

const tokenParameter = "token"

// Guard protects a handler that is served on TCP, where other users and other
// sites' pages can reach it. The token comes as a bearer token or as ?token=.
func Guard(token string, next http.Handler) http.Handler {
	machine, _ := os.Hostname()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch origin := r.Header.Get("Origin"); {
		case !ownHost(r.Host, machine):
			Refuse(w, huma.Error403Forbidden("the Host header must be an IP address, localhost or this machine's name"))
		case origin != "" && origin != "http://"+r.Host:
			Refuse(w, huma.Error403Forbidden("requests from other sites' pages are refused"))
		case !IsAsset(r.URL.Path) && !HasToken(r, token):
			w.Header().Set("WWW-Authenticate", "Bearer")
			Refuse(w, huma.Error401Unauthorized("the token is missing or wrong; `isrsim status` prints the address with it"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func HasToken(r *http.Request, token string) bool {
	offered, inHeader := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !inHeader {
		offered = r.URL.Query().Get(tokenParameter)
	}
	return token != "" && subtle.ConstantTimeCompare([]byte(offered), []byte(token)) == 1
}

// ownHost refuses names that someone else's DNS could point at this machine.
func ownHost(header, machine string) bool {
	host := (&url.URL{Host: header}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, machine)
}
