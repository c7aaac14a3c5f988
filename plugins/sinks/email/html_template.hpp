#pragma once

#include <string_view>

namespace flakecast::sinks {

/// Styles are inline and colours few, because mail programs drop style sheets and apply dark themes of their own.
inline constexpr std::string_view kHtmlTemplate = R"(<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"></head>
<body style="font:15px/1.5 system-ui,sans-serif;max-width:680px;overflow-wrap:anywhere">
<h2 style="font-size:19px">{{headline}}</h2>
{{#incident}}
<table style="font:inherit">
{{#facts}}
<tr><td style="color:#6b7280;padding-right:16px;white-space:nowrap;vertical-align:top">{{name}}</td><td>{{value}}</td></tr>
{{/facts}}
</table>
{{#details}}
<p>{{.}}</p>
{{/details}}
{{#open}}{{#advice}}<p><b>Next:</b> {{advice}}</p>{{/advice}}{{/open}}
{{#has_evidence}}
<p><b>Evidence</b></p>
<ul>
{{#evidence}}
<li>{{#link}}<a href="{{link}}">{{text}}</a>{{/link}}{{^link}}{{text}}{{/link}}</li>
{{/evidence}}
{{#more_evidence}}<li>and {{more_evidence}} more</li>{{/more_evidence}}
</ul>
{{/has_evidence}}
{{#url}}<p><a href="{{url}}">Open the dashboard</a></p>{{/url}}
<p style="color:#6b7280;font-size:13px">Incident {{id}}.
{{#open}}
To quieten it: {{#server}}use the dashboard, or {{/server}}<code>flakecast incidents ack {{id}}{{#server}} --server {{server}}{{/server}}</code>
or <code>flakecast incidents mute {{id}} --for 7d{{#server}} --server {{server}}{{/server}}</code>
{{/open}}
</p>
{{/incident}}
{{#incidents}}
<p><b>{{state}}</b> {{#url}}<a href="{{url}}">{{title}}</a>{{/url}}{{^url}}{{title}}{{/url}}<br>
<span style="color:#6b7280;font-size:13px">{{id}}{{#when}}, {{when}}{{/when}}{{#cost}}; {{cost}}{{/cost}}</span></p>
{{/incidents}}
{{#more_incidents}}<p>and {{more_incidents}} more; <code>flakecast incidents</code> lists them</p>{{/more_incidents}}
</body>
</html>
)";

}  // namespace flakecast::sinks
