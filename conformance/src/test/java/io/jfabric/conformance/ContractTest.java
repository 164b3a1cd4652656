package io.jfabric.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContractTest {
    @Test
    void everyRuleHasATestAndEveryTestARule() throws IOException {
        List<String> stated = Pattern.compile("(?m)^- \\*\\*([A-Z]\\d+)\\*\\*")
                .matcher(Files.readString(Path.of("../docs/contract.md")))
                .results()
                .map(match -> match.group(1))
                .toList();
        Set<String> cited = Stream.of(ProviderConformance.class.getDeclaredClasses())
                .filter(Rules.class::isAssignableFrom)
                .flatMap(section -> Stream.of(section.getSuperclass().getDeclaredMethods()))
                .filter(test -> test.isAnnotationPresent(Rule.class))
                .map(test -> test.getAnnotation(Rule.class).value())
                .collect(Collectors.toSet());
        assertThat(stated).isNotEmpty().containsExactlyInAnyOrderElementsOf(cited);
    }
}
