package sa_test

import (
	"testing"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

func TestALinkLocalSourceGIDComesBackAsItWasAsked(t *testing.T) {
	const prefix = 0xfec0000000000001
	r := newRoom(t, "isr9096")
	r.configure(func(config *sm.Config) { config.SubnetPrefix = prefix })
	from, to := r.client(1), r.client(2)
	path := mad.PathRecord(from.ask(mad.StatusOK, mad.MethodGet, mad.AttrPathRecord, mad.PathSGID|mad.PathDGID, pathBetween(from.gid(), to.gid()))[0])
	expect(t, "the source", path.SGID(), from.gid())
	expect(t, "the destination", path.DGID(), mad.NewGID(prefix, to.guid()))
}

func TestAWildcardPathGetIsAnsweredAtAnyLMC(t *testing.T) {
	r := newRoom(t, "isr9096")
	r.configure(func(config *sm.Config) { config.LMC = 2 })
	expect(t, "paths", len(r.client(1).ask(mad.StatusOK, mad.MethodGet, mad.AttrPathRecord, 0, nil)), 1)
}
