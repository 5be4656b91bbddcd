package panel

import (
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

func TestAnswersThatCrossLeaveThePageRight(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9024d-m", "--clock", "manual")
	p := open(t, lab)
	// psu1 is out only while the next drawing is asked for, and the names for "h" arrive after those for "h2".
	p.holds(`(real => {
		let isDrawn = false, answered;
		const later = new Promise(resolve => { answered = resolve; });
		window.fetch = async (url, options) => {
			const act = verb => real(new URL("/v1/" + verb, url), {...options, method: "POST", body: '{"target": "sw1/psu1"}'});
			const isCrossed = url.includes("/faces") && !isDrawn;
			isDrawn ||= isCrossed;
			if (isCrossed) await act("pull");
			const answer = await real(url, options);
			if (isCrossed) await act("insert");
			if (url.includes("prefix=h2")) setTimeout(answered, 100);
			if (url.includes("prefix=h&")) await later.then(() => setTimeout(() => { window.isOver = true; }, 100));
			return answer;
		};
	})(window.fetch)`)
	lab.Run("pull", "sw1/psu2")
	p.shows(`[data-name="sw1/psu2"]`, "empty")
	p.await(`[data-led^="sw1/psu1/"]`)
	harness.Contains(t, lab.Run("history"), "insert sw1/psu1")

	p.fill("#find input", "h2")
	p.until("window.isOver")
	p.await(`#names [value="h20"]`)
	if p.holds(element(`#names [value="h1"]`)) {
		t.Error("the names are those for an earlier key")
	}
}
