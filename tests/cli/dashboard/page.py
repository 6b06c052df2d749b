"""The dashboard as its user sees it."""

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tools.harness.waiting import wait_for


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, dashboard, where=""):
        self.driver.get(f"{dashboard.url}#token={dashboard.token}")
        wait_for(lambda: self.script("return document.querySelector('nav [aria-current]')"))
        self.driver.get(f"{dashboard.url}#/{where}")

    def script(self, code):
        return self.driver.execute_script(code)

    def text(self, selector="body"):
        code = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join()"
        return self.driver.execute_script(code, selector)

    def expect(self, text, selector="body"):
        try:
            wait_for(lambda: text in self.text(selector), repr(text), 30)
        except TimeoutError:
            print(self.text())
            raise

    def click(self, label, within="main"):
        """Live pages are drawn anew as they are used, so it may take several tries."""

        def clicked():
            try:
                for element in self.driver.find_elements(
                    By.CSS_SELECTOR, f"{within} :is(a, button)"
                ):
                    if element.text == label:
                        element.click()
                        return True
            except StaleElementReferenceException:
                pass
            return False

        wait_for(clicked, f"{label!r} in {within}", 30)

    def fill(self, name, text):
        [field] = wait_for(lambda: self.driver.find_elements(By.NAME, name)[-1:], name, 30)
        field.clear()
        field.send_keys(text)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.script("return document.activeElement.innerText")
