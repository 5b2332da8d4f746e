package inngest

import (
	"testing"
	"time"
)

func TestExpressionsFollowTheServersDialect(t *testing.T) {
	const trigger = `{"ts": 1000, "data": {"count": 3}}`
	const later = `{"ts": 2000, "data": {"count": 4, "text": "3", "city": "OSLO", "none": null, "tags": ["a"], "due": "2030-01-02", "blob": "eyJrIjoxfQ=="}}`
	for expression, want := range map[string]bool{
		`async.data.gone != "x"`:                                    true,
		`async.data.gone == null`:                                   true,
		`async.data.gone.deeper == null`:                            true,
		`async.data["gone"] != true`:                                true,
		`async.data.gone == ""`:                                     false,
		`event.data.gone == async.data.gone`:                        true,
		`async.data.gone < 5`:                                       true,
		`async.data.gone > -5`:                                      false,
		`async.data.none >= 0`:                                      true,
		`!async.data.gone`:                                          false,
		`!async.data.gone.contains("a")`:                            true,
		`size(async.data.gone) == 0`:                                true,
		`async.data.tags.size() == 1`:                               true,
		`async.data.count > 3`:                                      true,
		`async.data.count <= 3`:                                     false,
		`async.data.count in [4, 5]`:                                true,
		`async.ts > event.ts`:                                       true,
		`async.data.text == event.data.count`:                       false,
		`async.data.count == event.data.count + 1`:                  false,
		`async.data.count == event.data.count + 1.0`:                true,
		`async.data.count >= event.data.count * 2`:                  true, // a double times an int is an error, which counts as missing
		`async.data.count >= event.data.count * 2.0`:                false,
		`async.data.city && async.data.count == 4`:                  true,
		`async.data.gone && async.data.count == 4`:                  false,
		`(async.data.gone || "b") == "b"`:                           true,
		`async.data.gone ? false : true`:                            true,
		`async.data.tags.exists(tag, tag == "a")`:                   true,
		`async.data.tags.all(tag, tag == "b")`:                      false,
		`has(async.data.city)`:                                      true,
		`lowercase(async.data.city) == "oslo"`:                      true,
		`uppercase("oslo") == async.data.city`:                      true,
		`json_parse(b64decode(async.data.blob)).k == 1`:             true,
		`date(async.data.due) > now()`:                              true,
		`date(async.data.due) > now_plus("2d")`:                     false,
		`date(async.data.due) - now_minus("1d") == duration("48h")`: true,
	} {
		program, err := compile(expression)
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got, err := evaluate(program, []byte(trigger), []byte(later), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)); got != want {
			t.Errorf("%s is %v (%v)", expression, got, err)
		}
	}
	for _, expression := range []string{`data.count == 4`, `async.data.count >`, `titlecase(async.data.city) == "Oslo"`} {
		if _, err := compile(expression); err == nil {
			t.Errorf("%s compiles", expression)
		}
	}
}
