package verify

import (
	"strings"
	"testing"
)

func TestTheRemedyFitsTheCall(t *testing.T) {
	for call, want := range map[string]string{
		"prisma.user.create": "upsert", "sql.insert users": "upsert", "pg insert users": "upsert", "supabase.users.insert": "upsert", "POST https://a.test/rest/v1/users": "upsert",
		"prisma.account.update": "fixed value", "inngest.send user/made": "step.sendEvent", "nodemailer.sendMail": "SMTP",
		"stripe.charges.create": "Give it an idempotency key", "resend.emails.send": "Give it an idempotency key", "POST https://a.test/mail": "Give it an idempotency key",
	} {
		if got := remedyFor(call); !strings.Contains(got, want) {
			t.Errorf("%s: %s", call, got)
		}
	}
}

func TestAdviceNamesTheMocksOnlyIfSomeWereUsed(t *testing.T) {
	for _, mocked := range []bool{true, false} {
		for _, c := range []Coverage{{Ending: "failed"}, {Unreached: []Place{{Line: 3}}}} {
			c.usedMocks = mocked
			s := search{coverage: c, notes: map[string][]string{mockedNote: {"GET /a"}}}
			notes := s.finalNotes(nil)
			if len(notes) != 1 || strings.Contains(notes[0], "--save-mocks") != mocked || strings.Contains(c.gaps()[0], "--mocks") != mocked {
				t.Error(notes, c.gaps())
			}
		}
	}
}

func TestNoNoteCallsALossHarmlessBesideAFindingOfOne(t *testing.T) {
	s := search{notes: map[string][]string{lossyNote: {"line 2"}}}
	if alone, beside := s.finalNotes(nil), s.finalNotes([]Finding{{Code: "lossy-result"}}); len(alone) != 1 || len(beside) != 0 {
		t.Error(alone, beside)
	}
}
