// The runner: what reentry keeps inside Node. It does as Go tells it, and says what it sees.

import { serve } from "./link.js";
import "./surroundings.js";
import "./endings.js";
import "./clock.js";
import "./network.js";
import "./http.js";
import "./overlay.js";
import "./seal.js";
import "./program.js";
import "./collector.js";
import "./holders.js";
import "./lines.js";
import "./workflow.js";
import "./inngest.js";
import "./mock-search.js";

serve();
