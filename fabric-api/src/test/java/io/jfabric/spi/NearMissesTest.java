package io.jfabric.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class NearMissesTest {
    @Test
    void aPropertyThatIsMisspeltAfterTheFirstReadIsWarnedOfOnce() {
        Setting<String> setting = Setting.text("FI_LATE_EXAMPLE", "", "An example.");
        List<String> warnings = new ArrayList<>();
        Logger logger = Logger.getLogger("io.jfabric");
        logger.setFilter(warning -> !warnings.add(warning.getMessage()));
        try {
            assertThat(setting.get(Map.of())).isEmpty();
            System.setProperty("jfabric.late.exampl", "x");
            assertThat(setting.get(Map.of())).isEmpty();
            assertThat(setting.get(Map.of())).isEmpty();
            assertThat(warnings).singleElement().asString().contains("did you mean jfabric.late.example?");
        } finally {
            System.clearProperty("jfabric.late.exampl");
            logger.setFilter(null);
        }
    }
}
