package io.jfabric.fabtests.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final TimedPath PATH = new TimedPath("a \"path\"", "p", "f", "d");
    private static final Measurement FULL = new Measurement(PATH, 1024, 1000, 2000, 500_000, List.of(0.25, 1.5, 30.0));
    private static final Measurement MEAN_ONLY = new Measurement(PATH, 0, 1, 1, 3000, List.of());

    private static List<String> print(Format format) {
        StringWriter out = new StringWriter();
        try (Report report = new Report(new PrintWriter(out), new PrintWriter(new StringWriter()), format, 2, null)) {
            report.add(FULL);
            report.add(MEAN_ONLY);
        }
        return out.toString().lines().toList();
    }

    @Test
    void csvAndJsonHoldPlainNumbers() {
        assertThat(print(Format.CSV))
                .containsExactly(
                        "bytes,iterations,total_bytes,seconds,mb_per_sec,usec_per_xfer,mxfers_per_sec,p50_usec,p99_usec,p99_9_usec",
                        "1024,1000,2048000,0.0005,4096,0.25,4,0.25,1.5,30",
                        "0,1,0,0.000003,0,3,0.3333333,,,");
        assertThat(print(Format.JSON))
                .hasSize(2)
                .last()
                .asString()
                .startsWith("{\"bytes\":0,\"iterations\":1,")
                .endsWith(",\"p99_9_usec\":null,\"path\":\"a \\\"path\\\"\"}");
    }

    @Test
    void percentilesStandToTheRightOfTheUsualColumns() {
        assertThat(print(Format.TABLE).get(1).split(" +"))
                .containsExactly("1k", "1k", "2.0m", "0.00s", "4096.00", "0.250", "4.00", "0.250", "1.500", "30.000");
    }

    @Test
    void theBarIsErasedBeforeEachResultAndAtTheEnd() {
        StringWriter screen = new StringWriter();
        PrintWriter both = new PrintWriter(screen);
        try (Report report = new Report(both, new PrintWriter(new StringWriter()), Format.JSON, 2, both)) {
            report.add(FULL);
        }
        assertThat(screen.toString()).contains("0 of 2 sizes\r\033[K{").endsWith("1 of 2 sizes\r\033[K");
    }
}
