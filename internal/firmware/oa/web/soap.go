package web

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/isrsim/isrsim/internal/access/https"
)

// request is a SOAP envelope. Namespaces are not checked.
type request struct {
	XMLName    xml.Name `xml:"Envelope"`
	SessionKey string   `xml:"Header>Security>HpOaSessionKeyToken>oaSessionKey"`
	Body       struct {
		Calls []call `xml:",any"`
	}
}

// call has the parameters of all operations. One that must not pass for zero when it is empty or left out is a string.
type call struct {
	XMLName      xml.Name
	Username     string `xml:"username"`
	Password     string `xml:"password"`
	Bay          int    `xml:"bayNumber"`
	Bays         []int  `xml:"bayArray>bay"`
	SensorType   string `xml:"sensorType"`
	Subscription int    `xml:"pid"`
	Wait         bool   `xml:"waitTilEventHappens"`
	Power        string `xml:"power"`
	On           string `xml:"on"`
	UID          string `xml:"uid"`
	PowerMode    string `xml:"redundancyMode"`
	PowerCeiling string `xml:"powerCeiling"`
	PowerSaver   bool   `xml:"dynamicPowerSaverEnabled"`
	BootDevice   string `xml:"oneTimeBootDevice"`
	BootAgent    string `xml:"oneTimeBootAgent"`
	PowerCap     int    `xml:"config>powerCap"`
	Level        string `xml:"acl"`
	Server       string `xml:"server"`
	Port         string `xml:"port"`
	Enabled      string `xml:"enabled"`
	NTPPrimary   string `xml:"ntpPrimary"`
	TimeZone     string `xml:"timeZone"`
}

func (c call) name() string { return c.XMLName.Local }

// fault is a refusal with one of the firmware's error codes.
type fault struct {
	code int
	text string
}

func (f fault) Error() string { return f.text }

// These codes are known from clients. The texts are assumed, and so is the code for all other refusals.
const otherRefusal, permissionDenied, wrongPassword, eventPipe = 1, 8, 150, 201

var (
	errNoSession  = errors.New("the session key is unknown or has expired; call userLogIn")
	errPermission = fault{permissionDenied, "Permission denied."}
)

var done = []element{group("returnCodeOk")}

func (s *service) serveSOAP(w http.ResponseWriter, r *http.Request) {
	var name string
	var reply element
	key, c, err := readCall(r)
	if err == nil {
		name = c.name()
		reply, err = s.answer(r, key, c)
	}
	code := http.StatusOK
	if err != nil {
		code, reply = http.StatusBadRequest, describeFault(name, err)
	}
	envelope := group("SOAP-ENV:Envelope", group("SOAP-ENV:Body", reply.prefixed("hpoa:"))).
		with("xmlns:SOAP-ENV", "http://www.w3.org/2003/05/soap-envelope").
		with("xmlns:wsse", "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd").
		with("xmlns:hpoa", "hpoa.xsd")
	https.Reply(w, code, "application/soap+xml; charset=utf-8", append([]byte(xml.Header), envelope.encode()...))
}

func readCall(r *http.Request) (sessionKey string, c call, err error) {
	// The server notices that a client has gone only once the body has been read to its end.
	body, err := io.ReadAll(r.Body)
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		return "", c, fmt.Errorf("a request has at most %d bytes", tooLarge.Limit)
	}
	var envelope request
	if err == nil {
		err = xml.Unmarshal(body, &envelope)
	}
	if err != nil {
		return "", c, fmt.Errorf("the request is not a SOAP envelope in UTF-8: %.200s", err.Error())
	}
	if count := len(envelope.Body.Calls); count != 1 {
		return "", c, fmt.Errorf("the envelope's Body must have one call, and has %d", count)
	}
	return strings.TrimSpace(envelope.SessionKey), envelope.Body.Calls[0], nil
}

func describeFault(operation string, err error) element {
	code := group("SOAP-ENV:Code", text("SOAP-ENV:Value", "SOAP-ENV:Sender"))
	reason := group("SOAP-ENV:Reason", text("SOAP-ENV:Text", err.Error()).with("xml:lang", "en"))
	if errors.Is(err, errNoSession) {
		// A client that gets this logs in again.
		return group("SOAP-ENV:Fault", code.and(group("SOAP-ENV:Subcode", text("SOAP-ENV:Value", "wsse:FailedAuthentication"))), reason)
	}
	refusal := fault{code: otherRefusal}
	errors.As(err, &refusal)
	return group("SOAP-ENV:Fault", code, reason, group("SOAP-ENV:Detail", group("faultInfo",
		text("errorType", "USER_REQUEST"), number("errorCode", refusal.code), text("operationName", operation), text("errorText", err.Error()))))
}

// outcome is what a call comes to on the model's goroutine: a reply, or what is left to do outside it.
type outcome struct {
	user     string
	reply    []element
	commands []string
	// awaited is a subscription that has no event yet.
	awaited *subscription
}

func (s *service) answer(r *http.Request, key string, c call) (element, error) {
	response := group(c.name() + "Response")
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	origin := "https " + host
	switch c.name() {
	case "getSoapInterfaceInfo":
		return response.and(group("soapInterfaceInfo", text("name", "HP Insight Onboard Administrator SOAP Interface"))), nil
	case "userLogIn":
		key, err := s.logIn(r.Context(), c.Username, c.Password, origin)
		return response.and(group("HpOaSessionKeyToken", text("oaSessionKey", key))), err
	}
	result, err := inWorld(s, func() (outcome, error) { return s.dispatch(s.visitBy(r), key, c) })
	switch {
	case err != nil:
	case c.name() == "subscribeForEvents":
		return result.reply[0], nil // this one has no element for the response
	case result.awaited != nil:
		if err := result.awaited.wait(r.Context()); err != nil {
			return response, err
		}
		result.reply, err = inWorld(s, func() ([]element, error) { return s.events.take(c, result.user) })
	case result.commands != nil:
		// A client that hangs up must not leave half of a change made.
		err = s.cli.Run(context.WithoutCancel(r.Context()), result.user, origin, result.commands, io.Discard)
	}
	return response.and(result.reply...), err
}

func (s *service) dispatch(v visit, key string, c call) (result outcome, err error) {
	account, err := s.sessions.use(key, v.Config().Access)
	if err != nil {
		return result, err
	}
	result = outcome{user: account.Name, reply: done}
	switch name := c.name(); name {
	case "isValidSession":
	case "userLogOut":
		delete(s.sessions, key)
	case "getUserInfo", "getCurrentUserInfo", "getUsers":
		result.reply, err = v.describeUsers(account, c)
	case "subscribeForEvents":
		result.reply = []element{group("eventPid", number("pid", s.events.subscribe(account.Name)))}
	case "unSubscribeForEvents":
		err = s.events.unsubscribe(c.Subscription, account.Name)
	case "getEvent", "getEventEx", "getAllEvents", "getAllEventsEx":
		result.awaited = s.events.idle(c, account.Name)
		if result.awaited == nil {
			result.reply, err = s.events.take(c, account.Name)
		}
	default:
		control, level := controlOf(c, account)
		switch {
		case control == nil:
			result.reply, err = v.read(c)
		case !account.Level.AtLeast(level):
			err = errPermission
		default:
			result.commands, err = control(v, c)
		}
	}
	return result, err
}
